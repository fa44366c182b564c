import { type Command, InvalidArgumentError, Option } from "commander";
import type { z } from "zod";
import { MAX_TICK } from "../../room/abi/entry.ts";
import { messageOf } from "../../room/errors.ts";
import { type Lag, MAX_LAG_MS } from "../../room/protocol/lag.ts";
import { nameSchema } from "../../room/recording/segment.ts";

/** The flags that choose a platform. */
export interface PlatformOptions {
  url?: string;
  state?: string;
}

export interface JsonOption {
  json?: boolean;
}

/** A parser for whole numbers from `min` to `max`. Like every parser here, it makes a wrong value exit with 2. */
export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^-?\d+$/.test(text) && value >= min && value <= max) return value;
    const bounds = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a whole number ${bounds}.`);
  };
}

export const parseTick = integer(0, MAX_TICK);

/** The most that `--bots` takes. */
export const MAX_BOTS = 1000;

export function parseJson(text: string): unknown {
  try {
    // Text from `$(cat file)` keeps the file's byte-order mark, which `trim` counts as a space.
    return JSON.parse(text.trim());
  } catch (error) {
    throw new InvalidArgumentError(`Expected JSON, with its names in double quotes: ${messageOf(error)}.`);
  }
}

/** A parser that reads a flag as a route reads the same parameter. */
export function parsedBy<T>(schema: z.ZodType<T>): (text: string) => T {
  return (text) => {
    const result = schema.safeParse(text);
    if (result.success) return result.data;
    throw new InvalidArgumentError(`${result.error.issues[0]?.message}.`);
  };
}

/** A game's slug, or the name of a room. */
export const parseName = parsedBy(nameSchema);

function parseUrl(text: string): string {
  // An empty TICKREEL_URL is an unset one.
  if (text === "") return text;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError("Expected an address that starts with http:// or https://.");
}

export function stateOption(fallback = "the nearest .wrangler/state"): Option {
  return new Option("--state <dir>", `the local platform's folder (default: ${fallback})`).env(
    "TICKREEL_STATE",
  );
}

/** Exits with 2 if `--from` is after `--to`. */
export function refuseBackwardRange(
  command: Command,
  { from = 0, to = from }: { from?: number; to?: number },
): void {
  if (from > to) command.error(`error: --from ${from} is after --to ${to}`);
}

/** Adds `--url` and `--state`. */
export function withPlatform(command: Command): Command {
  const url = new Option("--url <url>", "a platform other than the local one; set TICKREEL_TOKEN for it");
  return command.addOption(url.env("TICKREEL_URL").argParser(parseUrl)).addOption(stateOption());
}

/** Adds the `[source]` argument, and the flags that say where to look for it. */
export function withSource(command: Command): Command {
  return withPlatform(command.argument("[source]", 'a session\'s id, "last" or a .tickreel file', "last"));
}

/** The flags of a simulated network. */
export type LagOptions = Partial<Lag>;

/** Adds `--lag` and `--jitter`. */
export function withLag(command: Command): Command {
  return command
    .option("--lag <ms>", "simulate a network with this round trip", integer(0, MAX_LAG_MS))
    .option(
      "--jitter <ms>",
      "each way, a message takes up to this much more or less",
      integer(0, MAX_LAG_MS),
    );
}

/** The network that the flags ask for, if any. */
export function lagOf({ lag, jitter }: LagOptions): Lag | undefined {
  return lag === undefined && jitter === undefined ? undefined : { lag: lag ?? 0, jitter: jitter ?? 0 };
}

export function withJson(command: Command): Command {
  return command.option("--json", "print one JSON value");
}

/** Ends `--help` with examples, each given without the leading "tickreel". */
export function withExamples(command: Command, ...examples: string[]): Command {
  const lines = examples.map((example) => `  tickreel ${example}`);
  return command.addHelpText(
    "after",
    `\n${examples.length > 1 ? "Examples" : "Example"}:\n${lines.join("\n")}`,
  );
}
