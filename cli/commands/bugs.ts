import type { Command } from "commander";
import { shortHash } from "../../room/names.ts";
import type { Bug } from "../../room/protocol/bug.ts";
import { counted } from "../../room/units.ts";
import { fetchBugs } from "../platform/bugs.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { bugText, STILL_REPLAYING } from "../terminal/bug-lines.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  game?: string;
  dismiss?: string;
}

function linesOf(bug: Bug): string[] {
  const { id, game, status, sessions, firstBuild, lastBuild, fixedBuild, example, unproven, cause } = bug;
  const builds = [...new Set([firstBuild, lastBuild])].map(shortHash);
  const details = [
    `${counted(sessions, "session")} of ${game}, on ${builds.length > 1 ? "builds" : "build"} ${builds.join(" to ")}`,
    example ? `example: session ${example.session}, tick ${example.tick}` : "none of them is stored any more",
    cause !== null && `follows bug ${cause}`,
    unproven?.reason,
    fixedBuild && `${status === "fixed" ? "fixed" : "had been fixed"} by ${shortHash(fixedBuild)}`,
  ];
  const heading = `${id}  ${status.padEnd(9)}  `;
  return [
    heading + bugText(bug),
    ...details.flatMap((line) => (line ? " ".repeat(heading.length) + line : [])),
  ];
}

async function run(platform: Platform, { game, dismiss, json }: Options): Promise<void> {
  if (dismiss !== undefined) {
    const answer = await platform.json("DELETE", route`/bugs/${dismiss}`);
    return json ? printJson(answer) : print(`Took ${dismiss} off the list.`);
  }
  const list = await fetchBugs(platform, game);
  if (json) return printJson(list);
  if (list.bugs.length > 0) print(...list.bugs.flatMap(linesOf));
  else print("No session has a fault, a broken invariant, a view's error or a report.");
  if (list.pending) print("", STILL_REPLAYING);
}

export function register(program: Command): void {
  const command = program
    .command("bugs")
    .description("List the bugs that sessions have met, and whether each is fixed")
    .option("--game <slug>", "only this game's", parseName)
    .option("--dismiss <id>", "take a bug or a report off the list, until it happens again", parseName);
  withExamples(withJson(withPlatform(command)), "bugs --game sumo").action((options: Options) =>
    usePlatform(options, (platform) => run(platform, options)),
  );
}
