/* The refusals and warnings that apply when a session is played on other code than recorded it. */

import type { Description } from "../abi/description.ts";
import { matchFields, migrateSnapshot } from "../engine/migration.ts";
import { TickreelError } from "../errors.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import type { Stream } from "../recording/stream.ts";
import { counted } from "../units.ts";
import { sharedFieldsOf } from "./shared-fields.ts";
import type { Start } from "./start.ts";

/** Refuses an observed session, for work that needs to play inputs. `task` completes "cannot". */
export function requireInputs({ header }: Stream, task: string): void {
  if (header.build !== OBSERVED_BUILD) return;
  throw new TickreelError(
    "observed-session",
    `cannot ${task}: session ${header.session} was observed, so it holds states and no inputs`,
  );
}

/** Refuses code whose runs cannot be compared with the recorded ones at all. */
export function requireComparable(recorded: Description, other: Description): void {
  requireSameGame(recorded, other);
  const { kinds, leftOut } = sharedFieldsOf(recorded, other);
  let problem: string;
  if (recorded.tickRate !== other.tickRate)
    problem = `tickRate changed from ${recorded.tickRate} to ${other.tickRate}`;
  else if (leftOut.length === 0 || [...kinds.values()].some((fields) => fields.size > 0)) return;
  else problem = `this code has none of the recorded fields: ${leftOut.join(", ")}`;
  const advice = "states cannot be compared, but `check --invariants` and `rerun` still play the inputs";
  throw new TickreelError("schema-mismatch", `${problem}; ${advice}`);
}

/** Refuses another game altogether, on which no recorded input would be played and so none could fail. */
export function requireSameGame(recorded: Description, other: Description): void {
  const types = Object.keys(recorded.inputs);
  if (recorded.name === other.name || types.length === 0) return;
  if (types.some((type) => Object.hasOwn(other.inputs, type))) return;
  throw new TickreelError(
    "schema-mismatch",
    `the session is of ${recorded.name}, and ${other.name} takes none of its inputs; name the folder of ${recorded.name}`,
  );
}

/** What code loses or inherits by starting from a keyframe. With a seed it starts afresh, so there is nothing to say. */
export function startWarnings({ keyframe, seed }: Start, description: Description): string[] {
  if (seed !== undefined) return [];
  const { dropped } = migrateSnapshot(description, keyframe);
  const broken = keyframe.broken.map(
    (name) => `Invariant ${name} is already broken where the recording begins.`,
  );
  if (dropped.length === 0) return broken;
  return [
    `This code has no place for the recorded ${dropped.join(", ")}, dropped at tick ${keyframe.tick}.`,
    ...broken,
  ];
}

/** Inputs keep their ticks, so at another tick rate they come at other times. */
export function tickRateWarnings({ header }: Stream, { tickRate }: Description): string[] {
  if (header.tickRate === tickRate) return [];
  return [
    `tickRate changed from ${header.tickRate} to ${tickRate}, so the inputs keep their ticks but not their times.`,
  ];
}

/** Names the types and fields of input that other code has lost. It plays no input that has one. */
export function lostInputLines(recorded: Description, other: Description): string[] {
  const lost = Object.entries(recorded.inputs).flatMap(([type, fields]) => {
    const now = Object.hasOwn(other.inputs, type) ? other.inputs[type] : undefined;
    if (!now) return type;
    const kept = matchFields(Object.keys(fields), now);
    return Object.keys(fields).flatMap((name) => (kept.has(name) ? [] : `${type}.${name}`));
  });
  if (lost.length === 0) return [];
  return [
    `This code no longer takes inputs with ${lost.join(", ")}. A renamed field can say { was: "oldName" }.`,
  ];
}

/** Warnings for the cues that code did not play: those from a tick that it never reached, and those that it cannot apply. */
export function untriedWarnings(unreachedTick: number | undefined, unsupported: number): string[] {
  return [
    unreachedTick !== undefined &&
      `This code ends the game before tick ${unreachedTick}; the inputs from there on were not played.`,
    unsupported > 0 &&
      `This code could not apply ${counted(unsupported, "recorded input or event", "recorded inputs or events")}.`,
  ].filter((warning) => warning !== false);
}
