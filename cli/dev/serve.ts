import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../room/errors.ts";
import { shortHash } from "../../room/names.ts";
import type { GameItem } from "../../room/protocol/game.ts";
import type { SweepAnswer } from "../../room/protocol/retention.ts";
import type { Reloaded } from "../../room/protocol/socket.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Claim } from "../platform/claim.ts";
import { Platform, route } from "../platform/client.ts";
import { rememberPort, usualPortOf } from "../platform/state.ts";
import { printColumns } from "../terminal/columns.ts";
import { print, warn } from "../terminal/output.ts";
import { shippedFiles } from "../terminal/shipped-files.ts";
import { describeSweep } from "../terminal/sweep-summary.ts";
import { BugFeed } from "./bug-feed.ts";
import type { LocalGame } from "./local-game.ts";
import { forkRuntime, type Runtime } from "./runtime.ts";
import type { RuntimeSettings } from "./runtime-process.ts";
import { SessionFeed } from "./session-feed.ts";
import { awaitSilence } from "./watchdog.ts";

const FEED_INTERVAL_MS = 1000;
const FAREWELL_MS = 6000;
/** Cron never fires locally. A sweep also sends the jobs that have come due, such as a purge. */
const TIDY_INTERVAL_MS = 3_600_000;

export interface Serving {
  settings: RuntimeSettings & { token: string };
  games: LocalGame[];
  claim: Claim;
  /** Aborts, with the name of the process signal as its reason, when it is time to stop. */
  stop: AbortSignal;
}

/** With no port named, the usual one is tried first, and any free one next. */
async function startRuntime(settings: RuntimeSettings): Promise<Runtime> {
  const usual = settings.port === undefined && (await usualPortOf(settings.state));
  const runtime = await (usual
    ? forkRuntime({ ...settings, port: usual }).catch(() => forkRuntime(settings))
    : forkRuntime(settings));
  await rememberPort(settings.state, new URL(runtime.url).port);
  return runtime;
}

/** Publishes a build, and moves the game's live rooms on to it. */
async function reload(platform: Platform, build: Build, before: Build): Promise<void> {
  const { hash, description } = build.info;
  await platform.publish(build);
  const { rooms } = await platform.json<{ rooms: Reloaded[] }>(
    "POST",
    route`/games/${description.name}/reload`,
  );
  print(`Reloaded ${description.name} as build ${shortHash(hash)}.`);
  if (build.predictor && String(build.predictor.files) !== String(before.predictor?.files))
    print(`  ${shippedFiles(description.name, build.predictor)}`);
  for (const { room, restarted } of rooms)
    print(`  Room ${room} ${restarted ? `restarted: ${restarted}` : "plays on."}`);
}

async function sweep(platform: Platform, { quiet = false } = {}): Promise<void> {
  try {
    const answer = await platform.json<SweepAnswer>("POST", "/sweep");
    if (!quiet || answer.removed.length + answer.removedBuilds > 0) print(...describeSweep(answer));
  } catch (error) {
    warn(`The sweep failed, and will be tried again: ${messageOf(error)}`);
  }
}

async function listGames(platform: Platform, signal?: AbortSignal): Promise<string[]> {
  const { games } = await platform.json<{ games: GameItem[] }>("GET", "/games", { signal });
  return games.filter(({ build }) => build !== null).map(({ game }) => game);
}

/** Gives each live session its final segment, so that it replays and exports whole. */
async function endSessions(platform: Platform): Promise<void> {
  const signal = AbortSignal.timeout(FAREWELL_MS);
  const games = await listGames(platform, signal);
  await Promise.all(games.map((game) => platform.json("POST", route`/games/${game}/stop`, { signal })));
}

function printAddresses(url: string, slugs: string[], { token, lan, lag }: Serving["settings"]): void {
  const faces = lan ? Object.values(networkInterfaces()).flatMap((faces) => faces ?? []) : [];
  const hosts = faces
    .filter(({ family, internal }) => family === "IPv4" && !internal)
    .map(({ address }) => address);
  const phonePath = slugs.length === 1 ? `/play/${slugs[0]}` : "/";
  print(`Tickreel is running at ${url}`, "");
  printColumns([
    ["  Sessions", `${url}/#token=${encodeURIComponent(token)}`],
    ...slugs.map((slug) => [`  Play ${slug}`, `${url}/play/${slug}#token=${encodeURIComponent(token)}`]),
    ...hosts.map((host) => ["  On a phone", `http://${host}:${new URL(url).port}${phonePath}`]),
  ]);
  if (lan && hosts.length === 0)
    warn("This computer has no address on a network, so a phone cannot reach it.");
  if (lag) print("", `Rooms simulate a round trip of ${lag.lag} ms, ±${lag.jitter} ms each way.`);
  print("", "Links with a token make you the owner; leave it off those you share. Ctrl-C stops.", "");
}

/** Runs the local platform until `stop` aborts. */
export async function serve({ settings, games, claim, stop }: Serving): Promise<void> {
  let runtime = await startRuntime(settings);
  const { url } = runtime;
  const { token, access } = settings;
  const platform = new Platform({ url, token });
  const feed = new SessionFeed(
    platform,
    (path) => url + path + (access === "local" ? "" : `#token=${encodeURIComponent(token)}`),
    (name) => games.some(({ slug, build }) => slug === name && build.predictor),
  );
  const bugs = new BugFeed(platform, stop);

  async function load(build: Build, before: Build): Promise<void> {
    const { name } = build.info.description;
    await bugs.expectPublish(name);
    await reload(platform, build, before).finally(() => bugs.tellChanges(name));
  }

  async function follow(): Promise<void> {
    for (;;) {
      await sleep(FEED_INTERVAL_MS, undefined, { signal: stop });
      // A runtime that does not answer is the watchdog's to explain.
      await feed.poll(stop).catch(() => {});
    }
  }

  async function tidy(): Promise<void> {
    for (;;) {
      await sleep(TIDY_INTERVAL_MS, undefined, { signal: stop });
      await sweep(platform, { quiet: true });
    }
  }

  async function guard(): Promise<void> {
    for (;;) {
      const { hung, message } = await awaitSilence(url, stop);
      warn(`${message} Restarting it; rooms go on from their journals.`);
      await runtime.kill();
      runtime = await forkRuntime({ ...settings, port: Number(new URL(url).port), afterHang: hung });
      // Ctrl-C came while it started, so `serve` is past killing it.
      if (stop.aborted) return runtime.kill();
      runtime.markLoaded();
      // The fix may have been saved while nothing answered.
      for (const game of games) game.refresh();
    }
  }

  async function open(): Promise<void> {
    await Promise.all(games.map(({ slug }) => bugs.expectPublish(slug)));
    await Promise.all(games.map(({ build }) => platform.publish(build)));
    await feed.poll();
    await sweep(platform);
    await claim.announce({ url, token });
    runtime.markLoaded();
    const slugs = games.length > 0 ? games.map(({ slug }) => slug) : await listGames(platform);
    stop.throwIfAborted();
    await Promise.all(games.map((game) => game.watch((build) => load(build, game.build))));
    printAddresses(url, slugs, settings);
    for (const { slug } of games) bugs.tellChanges(slug);
    for (const { slug, build } of games) if (build.predictor) print(shippedFiles(slug, build.predictor));
  }

  async function farewell(): Promise<void> {
    await endSessions(platform);
    await feed.poll(AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
  }

  try {
    // The guard is on from the start, since a room that resumes can freeze the runtime too.
    await Promise.all([open().then(follow), guard(), tidy()]);
  } catch (error) {
    if (!stop.aborted) throw error;
    if (stop.reason !== "SIGINT") return;
    await farewell().catch(() => {
      if (feed.anyLive) warn("Live sessions were left open. They will close at the next start.");
    });
  } finally {
    await runtime.kill();
    await Promise.all(games.map((game) => game.close()));
  }
}
