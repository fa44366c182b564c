import type { Command } from "commander";
import { webhookSchema, webhookUrlSchema } from "../../room/protocol/bug.ts";
import { route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

type Options = PlatformOptions & JsonOption & { off?: boolean };

async function run(game: string, address: string | undefined, options: Options): Promise<void> {
  const json = options.off || address ? { url: address ?? null } : undefined;
  const answer = await usePlatform(options, (platform) =>
    platform.json(json ? "PUT" : "GET", route`/games/${game}/webhook`, { json }),
  );
  if (options.json) return printJson(answer);
  const { url } = webhookSchema.parse(answer);
  print(url ? `New and regressed bugs of ${game} are posted to ${url}` : `${game} has no webhook.`);
}

export function register(program: Command): void {
  const command = program
    .command("webhook")
    .description("Show or set where a game's new and regressed bugs are posted")
    .argument("<game>", "the game's slug", parseName)
    .argument("[address]", "an http or https address", parsedBy(webhookUrlSchema))
    .option("--off", "post them nowhere");
  withExamples(withJson(withPlatform(command)), "webhook sumo https://chat.example.com/hooks/bugs").action(
    (game: string, address: string | undefined, options: Options) => {
      if (address && options.off) command.error("error: give an address or --off, not both");
      return run(game, address, options);
    },
  );
}
