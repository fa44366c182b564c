import type { Command } from "commander";
import { DEFAULT_LINK_LIFETIME, lifetimeSchema } from "../../room/protocol/link.ts";
import { usePlatform } from "../platform/connect.ts";
import { shareSession } from "../platform/share.ts";
import { isFile } from "../sources/source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  parseTick,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson, printWarnings } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  tick?: number;
  expires: string;
  game?: string;
}

async function link(session: string, { tick, expires, game, json, ...flags }: Options): Promise<void> {
  const shared = await usePlatform(flags, (platform) =>
    shareSession(platform, session, { tick, expires, game }),
  );
  if (json) printJson(shared);
  else print(shared.url, "", `It works until ${new Date(shared.expiresAt).toISOString()}.`, shared.reveals);
  printWarnings(shared.warnings ?? []);
}

export function register(program: Command): void {
  const command = withJson(withPlatform(program.command("link")))
    .description("Print a link to a session's replay that works without the token")
    .argument("[session]", 'a session\'s id, or "last"', "last")
    .option("--tick <tick>", "open the replay paused at this tick", parseTick)
    .option(
      "--expires <time>",
      "how long it works, such as 12h or 7d",
      parsedBy(lifetimeSchema),
      DEFAULT_LINK_LIFETIME,
    )
    .option("--game <slug>", 'whose session "last" means', parseName)
    .action((session: string, options: Options) => {
      if (isFile(session))
        command.error(`error: a link is to a platform's session; \`tickreel import\` ${session} first`);
      return link(session, options);
    });
  withExamples(command, "link last --tick 400", "link last --expires 7d --url https://games.example.com");
}
