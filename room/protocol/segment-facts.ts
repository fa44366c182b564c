import { z } from "zod";
import { countInputs } from "../abi/cue.ts";
import { type Entry, tickSchema } from "../abi/entry.ts";
import { MAX_FACTS_LENGTH } from "../limits.ts";
import type { Segment } from "../recording/segment.ts";
import { type Bug, placeOf } from "./bug.ts";
import type { Flag } from "./session.ts";
import { viewErrorOf } from "./view-error.ts";

const MAX_FLAG_LENGTH = 1000;
const MAX_NAME_LENGTH = 200;

/** One occurrence of a bug. */
export interface Finding extends Pick<Bug, "kind" | "file" | "line"> {
  tick: number;
  /** Empty for a report and for a view's error. */
  system: string;
  message: string;
  player?: string;
}

/** What one segment adds to its session's item. */
export interface SegmentFacts {
  /** Those in its keyframe, then those who joined. */
  players: { id: string; name: string; tick: number }[];
  inputs: number;
  /** The kinds of entry that it logs. */
  kinds: string[];
  flags: Flag[];
  /** What the game passed to `world.end()`, if it did in this segment. */
  result: unknown;
  /** What it adds to the bug list, in order. */
  findings: Finding[];
}

const remarkSchema = z.object({
  player: z.string().optional(),
  text: z.string().optional(),
  reason: z.string().optional(),
  at: tickSchema.optional(),
});

/** A player's report, at the tick that the player saw, or the reason why a window was saved. */
function remarkOf({ by, kind, tick, facts }: Entry): Flag[] {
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

/** A failure's flag leaves out its place, which the log has. A view's error says its own. */
function flagOf({ tick, kind, message, player, ...where }: Finding): Flag {
  const place = kind === "view-error" && placeOf(where);
  const suffix = place ? ` (${place})` : "";
  const text = message.slice(0, MAX_FLAG_LENGTH - suffix.length) + suffix;
  return { tick, kind, message: text, ...(player !== undefined && { player }) };
}

/** A failure as the bug list takes it: with text of a bounded length. */
export function findingOf({ tick, kind, system, message, file, line, player }: Finding): Finding {
  return {
    ...{ tick, kind, line, player },
    system: system.slice(0, MAX_NAME_LENGTH),
    file: file?.slice(0, MAX_NAME_LENGTH) ?? null,
    message: message.slice(0, MAX_FLAG_LENGTH),
  };
}

export function factsOf({ header, keyframe, cues, log, failures }: Segment): SegmentFacts {
  const seated = keyframe?.players.map(({ id, name }) => ({ id, name, tick: header.startTick })) ?? [];
  const joined = cues.flatMap((cue) =>
    cue.type === "join" ? { id: cue.player, name: cue.name, tick: cue.tick } : [],
  );
  const errors = [...failures, ...log.flatMap(viewErrorOf).map((error) => ({ ...error, system: "" }))];
  const remarks = log
    .flatMap(remarkOf)
    .map((remark) => ({ ...remark, message: remark.message.slice(0, MAX_FLAG_LENGTH) }));
  const reports = remarks.flatMap(({ kind, ...remark }) =>
    kind === "report" ? { ...remark, kind, system: "", file: null, line: null } : [],
  );
  const byTick = (a: { tick: number }, b: { tick: number }): number => a.tick - b.tick;
  return {
    players: [...seated, ...joined],
    inputs: countInputs(cues),
    result: resultIn(log),
    kinds: [...new Set(log.map(({ kind }) => kind))],
    flags: [...errors.map(flagOf), ...remarks].sort(byTick),
    findings: [...errors, ...reports].map(findingOf).sort(byTick),
  };
}
