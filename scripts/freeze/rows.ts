import { writeFile } from "node:fs/promises";
import type { Description } from "../../room/abi/description.ts";
import type { EntityData } from "../../room/abi/snapshot.ts";
import { columnsOf, kindsOf } from "../../room/engine/schema.ts";
import { stringifyExact } from "../../room/exact-json.ts";

export type Row = { tick: number } & Record<string, unknown>;

/** Live entities as the state table should hold them. A field that was hidden from the witness is left out. */
export function rowsOf(description: Description, tick: number, entities: readonly EntityData[]): Row[] {
  return entities.map((entity) => {
    const { def, id, owner } = entity;
    const cells = columnsOf(kindsOf(description)[def] ?? {})
      .filter(({ field }) => entity[field] !== undefined)
      .map(({ name, type, field, axis }) => {
        const value = axis ? Object(entity[field])[axis] : entity[field];
        return [name, type === "json" ? JSON.stringify(value) : value];
      });
    return { tick, def, id, owner, ...Object.fromEntries(cells) };
  });
}

/** As JSON Lines of exact JSON. */
export function saveRows(path: string, rows: Row[]): Promise<void> {
  return writeFile(path, rows.map((row) => `${stringifyExact(row)}\n`).join(""));
}
