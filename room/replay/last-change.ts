/* Finds the last tick of a range at which one value changed, by replaying that value's column. */

import type { Description } from "../abi/description.ts";
import { kindsOf } from "../engine/schema.ts";
import { TickreelError } from "../errors.ts";
import { MB } from "../limits.ts";
import { nearest } from "../nearest.ts";
import type { TickRange } from "../recording/stream.ts";
import { type Cell, cellReaders, type FieldRef, findFieldRef } from "./field-ref.ts";
import type { Playback } from "./playback.ts";

/** One value of one entity. */
export interface Subject extends FieldRef {
  def: string;
  id: number;
}

/** Throws `unknown-field`, with the names that there are, unless the kind has such a value. */
export function subjectOf(description: Description, def: string, id: number, name: string): Subject {
  const fields = kindsOf(description)[def] ?? {};
  const ref = findFieldRef(fields, name);
  if (ref) return { ...ref, def, id };
  const known = nearest(name, [...Object.keys(fields), "owner"], 20).join(", ");
  throw new TickreelError(
    "unknown-field",
    `${def} ${id} has no field ${JSON.stringify(name)}; it has ${known}`,
  );
}

/** What a range shows of a value. With no subject, the entity never lived in it. */
export interface LastChange {
  subject?: Subject;
  /** The last tick whose value is not that of the tick before, which may be a spawn or a despawn. */
  changedAt?: number;
}

/** A tick at which a value had changed. It has no cells before a spawn or after a despawn. */
export interface CellChange {
  tick: number;
  before?: Cell[];
  after?: Cell[];
}

/** Replays a range, and watches one entity's field, `owner`, or component such as `pos.x`. */
export async function lastChangeIn(
  playback: Playback,
  description: Description,
  { id, field }: { id: number; field: string },
  range: TickRange,
  onChange?: (change: CellChange) => void,
): Promise<LastChange> {
  const last: LastChange = {};
  const collection = {
    id,
    fields: [field, field.replace(/[._][xyz]$/, "")],
    maxRows: 100_000,
    maxBytes: 4 * MB,
  };
  let previous: Cell[] | undefined;
  let seenAt = range.fromTick - 1;
  for await (const { batch } of playback.play(range, collection)) {
    for (const kind of batch?.kinds ?? []) {
      last.subject = subjectOf(description, kind.def, id, field);
      const readers = cellReaders(kind, last.subject);
      for (const [row, tick] of kind.tick.entries()) {
        const cells = readers.map((read) => read(row));
        const changed = cells.some((cell, index) => previous && !Object.is(cell, previous[index]));
        if (changed || tick > seenAt + 1) {
          last.changedAt = tick;
          onChange?.({ tick, before: previous, after: cells });
        }
        [previous, seenAt] = [cells, tick];
      }
    }
  }
  if (previous && seenAt < range.toTick) {
    last.changedAt = seenAt + 1;
    onChange?.({ tick: seenAt + 1, before: previous });
  }
  return last;
}
