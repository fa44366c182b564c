/* The answer of `why`: turns a traced tick into the edits of one value, and those into sentences. */

import type { Cue, Input } from "../abi/cue.ts";
import type { Description } from "../abi/description.ts";
import type { Change, Place, Stage } from "../abi/simulation.ts";
import { GLOBALS } from "../engine/schema.ts";
import { sameValue } from "../engine/values.ts";
import { joinLines } from "../one-line.ts";
import { counted } from "../units.ts";
import { firstChangedPart } from "./changed-parts.ts";
import type { Subject } from "./last-change.ts";
import { codeText, displayInput, displayValue, subjectText, valueText } from "./wording.ts";

/** What one system or hook did to a value in one tick. The place is that of its last write. */
export interface Edit extends Place {
  /** `unknown` where the value was already so at the first tick that can be replayed. */
  type: Change["type"] | "unknown";
  system: string | null;
  /** Whose join, leave or input it was. */
  player: string | null;
  input: Input | null;
  before: unknown;
  after: unknown;
}

/** The last change to a value. */
export interface Explanation extends Edit {
  tick: number;
  def: string;
  id: number;
  field: string;
  /** What other systems and hooks had done to the value in the same tick, in order. */
  earlier: Edit[];
  message: string;
  warnings: string[];
}

/** The part of an edit that only a trace can fill in. */
export const UNTRACED = { system: null, player: null, input: null, file: null, line: null };

/** The subject's part of a field's value, as commands and tools show it. */
export function readSubject(description: Description, subject: Subject, value: unknown): unknown {
  if (value === undefined || value === null) return null;
  return subject.axis ? Reflect.get(Object(value), subject.axis) : displayValue(description, subject, value);
}

/** Whose cue a hook was handling, and what it held. */
export function senderOf(description: Description, cue: Cue | null): Pick<Edit, "player" | "input"> {
  return {
    player: (cue && "player" in cue ? cue.player : null) ?? null,
    input: cue?.type === "input" ? displayInput(description, cue.input) : null,
  };
}

/** One edit for each stage that left the value changed. `initial` is the value before the tick. */
export function editsOf(
  description: Description,
  subject: Subject,
  stages: Stage[],
  initial: unknown,
): Edit[] {
  const edits: Edit[] = [];
  let value = initial;
  for (const { system, cue, changes } of stages) {
    const before = value;
    let type: Change["type"] = "write";
    let place: Place | undefined;
    for (const change of changes) {
      if (change.id !== subject.id || (change.field !== subject.field && change.field !== null)) continue;
      const after = readSubject(description, subject, change.after);
      if (change.type !== "write") type = change.type;
      else if (sameValue(value, after)) continue;
      [value, place] = [after, { file: change.file, line: change.line }];
    }
    if (!place || (type === "write" && sameValue(before, value))) continue;
    edits.push({ type, system, ...senderOf(description, cue), before, after: value, ...place });
  }
  return edits;
}

function authorText(edit: Edit): string {
  const { system, player, input } = edit;
  if (system === null) return "the game";
  const whose = input ? `${player}'s input ${valueText(input)}` : player;
  return codeText({ ...edit, system }) + (whose === null ? "" : `, for ${whose},`);
}

function editText(
  edit: Edit,
  { def, id, field }: Pick<Explanation, "def" | "id" | "field">,
  what = subjectText({ def, id, field }),
): string {
  const [before, after] = [valueText(edit.before), valueText(edit.after)];
  if (edit.type === "spawn" && def === GLOBALS) return `${what} began at its default, ${after}`;
  if (edit.type === "spawn") return `${authorText(edit)} spawned ${def} ${id} with ${field} = ${after}`;
  if (edit.type === "despawn")
    return `${authorText(edit)} despawned ${def} ${id}, whose ${field} was ${before}`;
  const part = firstChangedPart(edit.before, edit.after);
  const changed = part.path ? subjectText({ def, id, field: field + part.path }) : what;
  const others = part.others > 0 ? `, and ${counted(part.others, "other part")} of it` : "";
  return `${authorText(edit)} changed ${changed} from ${part.before} to ${part.after}${others}`;
}

/** An explanation in words: the last edit, then the earlier ones of its tick. */
export function explanationText(explanation: Omit<Explanation, "message" | "warnings">): string {
  const { tick, type, after, earlier } = explanation;
  const what = subjectText(explanation);
  if (type === "unknown") {
    return `${what} was already ${valueText(after)} at tick ${tick}, where this stretch of the recording begins.`;
  }
  return joinLines([
    `At tick ${tick}, ${editText(explanation, explanation)}.`,
    ...earlier
      .toReversed()
      .map((edit) => `Before that, in the same tick, ${editText(edit, explanation, "it")}.`),
  ]);
}
