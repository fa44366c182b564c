import type { Command } from "commander";
import { shortHash } from "../../room/names.ts";
import { formatBytes } from "../../room/units.ts";
import { buildGame } from "../bundler/build-game.ts";
import { watchBugs } from "../platform/bugs.ts";
import { usePlatform } from "../platform/connect.ts";
import { describeBugChanges } from "../terminal/bug-lines.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";
import { shippedFiles } from "../terminal/shipped-files.ts";

async function publish(
  folder: string,
  options: PlatformOptions & JsonOption & { slug?: string },
): Promise<void> {
  const build = await buildGame(folder);
  const { hash, description } = build.info;
  const game = options.slug ?? description.name;
  await usePlatform(options, async (platform) => {
    const awaitChanges = await watchBugs(platform, game);
    await platform.publish(build, game);
    if (options.json) {
      const { changed = [], pending } = (await awaitChanges()) ?? {};
      const bugs = { bugs: changed.length > 0 ? changed : undefined, pending: pending || undefined };
      return printJson({ game, build: hash, predictedFiles: build.predictor?.files, ...bugs });
    }
    print(
      `Published ${game} as build ${shortHash(hash)} (${formatBytes(build.bytes.length)}). Running rooms stay on their build.`,
    );
    if (build.predictor) print(shippedFiles(game, build.predictor));
    if (options.url) print(`Play at ${options.url}/play/${game}`);
    for (const line of describeBugChanges(await awaitChanges())) print(line);
  });
}

export function register(program: Command): void {
  const command = program
    .command("publish")
    .description("Build a game and put it on a platform")
    .argument("<game-dir>", "the folder that holds game.ts")
    .option("--slug <slug>", "publish a separate copy, with its own rooms and sessions", parseName);
  withExamples(
    withJson(withPlatform(command)),
    "publish my-game --url https://tickreel.example.workers.dev",
  ).action(publish);
}
