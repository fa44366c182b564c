import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ColumnClashes } from "../../../cli/export/column-clashes.ts";
import { readStoredTable } from "../../../cli/export/stored-table.ts";
import { field } from "../../../room/engine/index.ts";
import { scratchFolder } from "../../support/cli.ts";
import { observed } from "../../support/observed.ts";
import { exported } from "../../support/parquet.ts";

test.each([
  ["string", "json", /"größe" .* VARCHAR in 1 session .* and json in/],
  ["number", "vec2", /"größe" .* DOUBLE in 1 session .* and vec2 in/],
  ["vec2", "vec3", /"größe" .* vec2 in 1 session .* and vec3 in/],
  ["vec3", "vec3", /^$/],
])("a field that was %s and is %s is named if it changed", async (before, after, warning) => {
  const clashes = new ColumnClashes();
  const path = join(scratchFolder(), "state.parquet");
  for (const type of [before, after]) {
    const session = await observed({ entities: { car: { größe: field[type]() } } }, () => {});
    writeFileSync(path, (await exported(session)).file);
    clashes.add("state", type, (await readStoredTable(path)).types);
  }
  expect(clashes.warnings().join()).toMatch(warning);
});
