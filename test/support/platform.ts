import { afterAll } from "vitest";
import { Platform } from "../../cli/platform/client.ts";
import { type PlatformSettings, type StartedPlatform, startPlatform } from "../../cli/platform/start.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { type CliRun, type CliSettings, fixtureGame, runCli, scratchFolder } from "./cli.ts";

export const TEST_TOKEN = "the-owners-token-in-tests";

export interface TestPlatform extends StartedPlatform {
  state: string;
  /** As the owner. It throws whatever the platform refuses. */
  client: Platform;
  /** The lines that the Worker and its games have printed. */
  printed: string[];
  /** As the owner. For anyone else, call the global `fetch` on `url`. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Builds and publishes a fixture game by its name, or any game by its folder's absolute path. */
  publish(game: string, slug?: string): Promise<Build>;
  /** Runs the CLI against this platform. */
  cli(args: (string | number)[], settings?: CliSettings): Promise<CliRun>;
  /** Kills the runtime with SIGKILL, and starts another on the same state and port. */
  restart(): Promise<TestPlatform>;
}

const running = new Set<StartedPlatform>();

afterAll(async () => {
  await Promise.all([...running].map((platform) => platform.close()));
});

/** The real Worker in workerd, on an empty state. It stops after the file's last test at the latest. */
export async function startTestPlatform(settings: Partial<PlatformSettings> = {}): Promise<TestPlatform> {
  const { state = scratchFolder() } = settings;
  const printed: string[] = [];
  const onLog = (line: string) => {
    printed.push(line);
    console.error(line);
  };
  const started = await startPlatform({ token: TEST_TOKEN, onLog, ...settings, state });
  running.add(started);
  const { url, token } = started;
  const client = new Platform({ url, token });
  const close = async () => {
    if (running.delete(started)) await started.close();
  };
  return {
    ...started,
    state,
    client,
    printed,
    close,
    fetch(path, init) {
      const headers = new Headers(init?.headers);
      if (!headers.has("Authorization")) headers.set("Authorization", `Bearer ${token}`);
      return fetch(new URL(path, url), { ...init, headers });
    },
    async publish(game, slug) {
      const { buildGame } = await import("../../cli/bundler/build-game.ts");
      const build = await buildGame(/^[\w-]+$/.test(game) ? fixtureGame(game) : game);
      await client.publish(build, slug);
      return build;
    },
    cli: (args, { cwd, env } = {}) =>
      runCli(args, { cwd, env: { TICKREEL_URL: url, TICKREEL_TOKEN: token, ...env } }),
    async restart() {
      await close();
      return startTestPlatform({ ...settings, state, port: Number(new URL(url).port) });
    },
  };
}
