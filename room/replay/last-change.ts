import type { KindBatch } from "../abi/batch.ts";
import type { Description } from "../abi/description.ts";
import { columnsOf, kindsOf } from "../engine/schema.ts";
import { TickreelError } from "../errors.ts";
import { MB } from "../limits.ts";
import { nearest } from "../nearest.ts";
import type { TickRange } from "../recording/stream.ts";
import type { Playback } from "./playback.ts";
import { cellOf } from "./unequal-rows.ts";

/** One value of one entity: a field, or one component of a vector field. */
export interface Subject {
  def: string;
  id: number;
  field: string;
  axis?: string;
  /** The table's columns that hold it. */
  columns: string[];
}

/** `name` is a field, `owner`, or a component spelled `pos_x` or `pos.x`. */
function subjectOf(description: Description, def: string, id: number, name: string): Subject {
  if (name === "owner") return { def, id, field: name, columns: [name] };
  const fields = kindsOf(description)[def] ?? {};
  const all = columnsOf(fields);
  if (Object.hasOwn(fields, name)) {
    return {
      def,
      id,
      field: name,
      columns: all.filter(({ field }) => field === name).map((column) => column.name),
    };
  }
  const component = all.find((column) => column.axis && column.name === name.replace(".", "_"));
  if (component) return { def, id, field: component.field, axis: component.axis, columns: [component.name] };
  const known = nearest(name, [...Object.keys(fields), "owner"], 20).join(", ");
  throw new TickreelError(
    "unknown-field",
    `${def} ${id} has no field ${JSON.stringify(name)}; it has ${known}`,
  );
}

function cellsOf(kind: KindBatch, { columns }: Subject, row: number): unknown[] {
  return columns.map((name) => cellOf(name === "owner" ? kind.owner : kind.columns[name], row));
}

/** What a range of the table shows of a value. With no subject, the entity never lived in it. */
export interface Sighting {
  subject?: Subject;
  /** The last tick whose value is not that of the tick before, which may be a spawn or a despawn. */
  changedAt?: number;
}

export async function lastChangeIn(
  playback: Playback,
  description: Description,
  { id, field }: { id: number; field: string },
  range: TickRange,
): Promise<Sighting> {
  const sighting: Sighting = {};
  const collection = {
    id,
    fields: [field, field.replace(/[._][xyz]$/, "")],
    maxRows: 100_000,
    maxBytes: 4 * MB,
  };
  let previous: unknown[] | undefined;
  let seenAt = range.fromTick - 1;
  for await (const { batch } of playback.play(range, collection)) {
    for (const kind of batch?.kinds ?? []) {
      sighting.subject = subjectOf(description, kind.def, id, field);
      for (const [row, tick] of kind.tick.entries()) {
        const cells = cellsOf(kind, sighting.subject, row);
        const changed = cells.some((cell, index) => previous && !Object.is(cell, previous[index]));
        if (changed || tick > seenAt + 1) sighting.changedAt = tick;
        [previous, seenAt] = [cells, tick];
      }
    }
  }
  if (previous && seenAt < range.toTick) sighting.changedAt = seenAt + 1;
  return sighting;
}
