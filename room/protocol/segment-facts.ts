import { z } from "zod";
import { type Entry, tickSchema } from "../abi/entry.ts";
import { MAX_FACTS_LENGTH } from "../limits.ts";
import type { Segment } from "../recording/segment.ts";
import type { Flag } from "./session.ts";

const MAX_FLAG_LENGTH = 1000;

/** What one segment adds to its session's item. */
export interface SegmentFacts {
  /** Those in its keyframe, then those who joined. */
  players: { id: string; name: string; tick: number }[];
  inputs: number;
  /** The kinds of entry that it logs. */
  kinds: string[];
  /** A report has the id of the player who made it. */
  flags: (Flag & { player?: string })[];
  /** What the game passed to `world.end()`, if it did in this segment. */
  result: unknown;
}

const remarkSchema = z.object({
  player: z.string().optional(),
  text: z.string().optional(),
  reason: z.string().optional(),
  at: tickSchema.optional(),
});

/** A player's report, at the tick that the player saw, or the reason why a window was saved. */
function remarkOf({ by, kind, tick, facts }: Entry): SegmentFacts["flags"] {
  if (by !== "room" || (kind !== "report" && kind !== "save")) return [];
  try {
    const { player, text, reason, at } = remarkSchema.parse(JSON.parse(facts));
    return [{ tick: at ?? tick, kind, message: text ?? reason ?? "", player }];
  } catch {
    return [{ tick, kind, message: facts }];
  }
}

/** What the game passed to `world.end()`, as plain JSON, if that is among these entries. */
export function resultIn(log: Entry[]): unknown {
  const entry = log.find(({ by, kind }) => by === "engine" && kind === "end");
  try {
    // Whoever sent the segment may have written more than the engine would, or something other than JSON.
    return entry && JSON.parse(entry.facts.slice(0, MAX_FACTS_LENGTH));
  } catch {
    return { unreadable: true };
  }
}

export function factsOf({ header, keyframe, cues, log, failures }: Segment): SegmentFacts {
  const seated = keyframe?.players.map(({ id, name }) => ({ id, name, tick: header.startTick })) ?? [];
  const joined = cues.flatMap((cue) =>
    cue.type === "join" ? { id: cue.player, name: cue.name, tick: cue.tick } : [],
  );
  return {
    players: [...seated, ...joined],
    inputs: cues.filter(({ type }) => type === "input").length,
    result: resultIn(log),
    kinds: [...new Set(log.map(({ kind }) => kind))],
    flags: [...failures.map(({ tick, kind, message }) => ({ tick, kind, message })), ...log.flatMap(remarkOf)]
      .map((flag) => ({ ...flag, message: flag.message.slice(0, MAX_FLAG_LENGTH) }))
      .sort((a, b) => a.tick - b.tick),
  };
}
