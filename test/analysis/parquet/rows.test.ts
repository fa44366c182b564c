import { parquetMetadata } from "hyparquet";
import { expect, test } from "vitest";
import { parquetFile } from "../../../analysis/parquet/file.ts";
import { rowGroups } from "../../../analysis/parquet/rows.ts";
import { query } from "../../support/duckdb.ts";
import { gather, nanCounts, parquet, readWithArrow } from "../../support/parquet.ts";

function write(types, rows) {
  const headings = Object.entries(types).map(([name, type]) => ({ name, type }));
  return gather(parquetFile(headings, rowGroups(parquet, headings, [rows]), () => ({})));
}

test("rows keep their order, their nulls and their exact values", async () => {
  const expected = [
    { x: -0, n: -(2 ** 31), big: 76561198000000001n, on: true, text: "é\0😀" },
    { x: null, n: null, big: null, on: null, text: null },
    { x: Number.NaN, n: 0, big: -(2n ** 63n), on: false, text: "" },
    { x: 0, n: 7, big: null, on: null, text: "b" },
  ];
  const file = await write(
    { x: "number", n: "int", big: "bigint", on: "boolean", text: "string" },
    expected.map(Object.values),
  );
  expect(await query("FROM t", { t: file })).toEqual(expected);
  expect(readWithArrow(file)).toEqual(expected);
  expect(nanCounts(file)).toEqual([[1, undefined, undefined, undefined, undefined]]);
  expect(await query("SELECT n FROM t WHERE x > 100", { t: file })).toEqual([{ n: 0 }]);
});

test("a long table is split into row groups, with no row lost or moved", async () => {
  const rows = Array.from({ length: 6000 }, (_, row) => [row, `${row}`.padEnd(2000, "x")]);
  const file = await write({ n: "int", text: "string" }, rows);
  expect(parquetMetadata(file).row_groups.length).toBe(3);
  expect(readWithArrow(file).map(Object.values)).toEqual(rows);
});
