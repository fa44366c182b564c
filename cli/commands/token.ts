import type { Command } from "commander";
import { ingestTokenSchema } from "../../room/protocol/game.ts";
import { route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

async function printToken(game: string, options: PlatformOptions & JsonOption): Promise<void> {
  const answer = await usePlatform(options, (platform) => platform.json("POST", route`/games/${game}/token`));
  if (options.json) printJson(answer);
  else print(ingestTokenSchema.parse(answer).token);
}

export function register(program: Command): void {
  const command = program
    .command("token")
    .description("Print a token that can send one game's sessions, and do nothing else")
    .argument("<game>", "the game's slug", parseName);
  withExamples(
    withJson(withPlatform(command)),
    "token rally --url https://tickreel.example.workers.dev",
  ).action(printToken);
}
