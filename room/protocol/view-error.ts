import { z } from "zod";
import { type Entry, tickSchema } from "../abi/entry.ts";
import type { Place } from "../abi/simulation.ts";

/** An error of a player's drawing code. All of it is the client's own claim. */
export interface ViewFailure extends Place {
  tick: number;
  kind: "view-error";
  message: string;
  player?: string;
}

const factsSchema = z.object({
  player: z.string().optional(),
  message: z.string(),
  stack: z.string().default(""),
  at: tickSchema.optional(),
});

/** The innermost call, as a view's frame words it. A browser's own stack names no file of the author's. */
const INNERMOST_CALL = /^at (?<file>[^\n:()]{1,200}):(?<line>\d{1,7})(?:\n|$)/;

/** The view's error that a log entry tells of, at the tick that was being drawn. */
export function viewErrorOf({ by, kind, tick, facts }: Entry): ViewFailure[] {
  if (by !== "room" || kind !== "view-error") return [];
  try {
    const { player, message, stack, at = tick } = factsSchema.parse(JSON.parse(facts));
    const { file = null, line } = INNERMOST_CALL.exec(stack)?.groups ?? {};
    return [{ tick: at, kind, message, player, file, line: line === undefined ? null : Number(line) }];
  } catch {
    // Facts that are too long were cut.
    return [{ tick, kind, message: facts, file: null, line: null }];
  }
}
