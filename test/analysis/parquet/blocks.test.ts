import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { wasmMemory } from "parquet-wasm/esm";
import { expect, test } from "vitest";
import { BlockEncoder } from "../../../analysis/parquet/blocks.ts";
import { parquetFile } from "../../../analysis/parquet/file.ts";
import { query } from "../../support/duckdb.ts";
import { gather, nanCounts, parquet, readWithArrow, readWithHyparquet } from "../../support/parquet.ts";

const ARRAYS = { number: Float64Array, int: Int32Array, bigint: BigInt64Array, boolean: Uint8Array };

function toColumn(type, cells) {
  if (type !== "string") return ARRAYS[type].from(cells);
  const texts = [...new Set(cells)];
  const codes = new Map(texts.map((text, code) => [text, code]));
  return { texts, codes: Int32Array.from(cells, (cell) => codes.get(cell)) };
}

/** Each group is a list of blocks, and each block holds plain arrays by column name. */
function write(types, groups) {
  const headings = Object.entries(types).map(([name, type]) => ({ name, type }));
  const encoder = new BlockEncoder(parquet, headings);
  const toBlock = (block) => ({
    rows: Object.values(block)[0].length,
    columns: new Map(Object.entries(block).map(([name, cells]) => [name, toColumn(types[name], cells)])),
  });
  const rowGroups = groups.map((blocks) => encoder.group(blocks.map(toBlock)));
  return gather(parquetFile(headings, rowGroups, () => ({ note: "ü" })));
}

function rowsOf(types, groups) {
  return groups
    .flat()
    .flatMap((block) =>
      Object.values(block)[0].map((_, row) =>
        Object.fromEntries(Object.keys(types).map((name) => [name, block[name]?.[row] ?? null])),
      ),
    );
}

const repeat = (rows, cell) => Array.from({ length: rows }, () => cell);
const count = (rows, cell = (row) => row) => Array.from({ length: rows }, (_, row) => cell(row));
const chunksOf = (file, column = 0) =>
  parquetMetadata(file).row_groups.map(({ columns }) => columns[column].meta_data);

const TYPES = { tick: "int", x: "number", n: "int", big: "bigint", on: "boolean", text: "string" };
const CELLS = {
  int: fc.integer(),
  number: fc.oneof(
    fc.double(),
    fc.constantFrom(0, -0, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY),
  ),
  bigint: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  boolean: fc.boolean(),
  string: fc.option(fc.string({ unit: "grapheme" })),
};

function anyCells(type, rows, hold) {
  const length = Math.ceil(rows / hold);
  return fc
    .array(CELLS[type], { minLength: length, maxLength: length })
    .map((cells) => count(rows, (row) => cells[Math.floor(row / hold)]));
}

const anyBlock = (hold) =>
  fc.integer({ min: 1, max: 300 }).chain((rows) => {
    const fields = Object.entries(TYPES).map(([name, type]) => [name, anyCells(type, rows, hold)]);
    const tick = fc.nat(2 ** 31 - 400).map((first) => count(rows, (row) => first + (row % 50)));
    return fc.record({ ...Object.fromEntries(fields), tick }, { requiredKeys: ["tick"] });
  });

const anyGroup = fc
  .constantFrom(1, 3, 40, 300)
  .chain((hold) => fc.array(anyBlock(hold), { minLength: 1, maxLength: 4 }));

test("three readers find every cell of any blocks, bit for bit", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(anyGroup, { maxLength: 3 }), async (groups) => {
      const file = await write(TYPES, groups);
      const expected = rowsOf(TYPES, groups);
      expect(await query("FROM t", { t: file })).toEqual(expected);
      expect(readWithArrow(file)).toEqual(expected);
      expect(await readWithHyparquet(file)).toEqual(expected);
    }),
    { seed: 7, numRuns: 30 },
  );
});

test.each([
  ["runs", 50],
  ["varied", 1],
])("statistics never hide a row, in chunks of %s", async (_, hold) => {
  const held = (cells) => cells.flatMap((cell) => repeat(hold, cell));
  const file = await write({ x: "number", n: "int", big: "bigint" }, [
    [{ x: held([1, Number.NaN, 2]), n: held([-5, 3, 2]) }, { big: held([-(2n ** 62n), 7n]) }],
    [{ x: held([-0, 0, -3]) }, { x: held([Number.POSITIVE_INFINITY, 4]), n: held([9, -(2 ** 31)]) }],
    [{ x: held([-0]) }],
    [{ x: held([0]) }],
  ]);
  const matches = async (condition) =>
    Number((await query(`SELECT count(*) AS n FROM t WHERE ${condition}`, { t: file }))[0].n) / hold;
  expect(await matches("isnan(x)")).toBe(1);
  expect(await matches("x = 'NaN'::DOUBLE")).toBe(1);
  expect(await matches("x > 100")).toBe(2);
  expect(await matches("x = 0 AND signbit(x)")).toBe(2);
  expect(await matches("x = 0 AND NOT signbit(x)")).toBe(2);
  expect(await matches("n < -100")).toBe(1);
  expect(await matches("big < 0")).toBe(1);
  expect(await matches("x IS NULL")).toBe(2);
  const bounds = (column) =>
    chunksOf(file, column).map(({ statistics }) => [statistics.min_value, statistics.max_value]);
  expect(bounds(0)).toEqual([
    [undefined, undefined],
    [-3, Number.POSITIVE_INFINITY],
    [-0, 0],
    [-0, 0],
  ]);
  expect(bounds(1).slice(0, 2)).toEqual([
    [-5, 3],
    [-(2 ** 31), 9],
  ]);
  expect(bounds(2)[0]).toEqual([-(2n ** 62n), 7n]);
});

test.each([1, 40])("doubles count their NaNs, when each value lasts %i rows", async (hold) => {
  const held = (cells) => cells.flatMap((cell) => repeat(hold, cell));
  const file = await write({ x: "number", n: "int" }, [
    [{ x: held([1, Number.NaN, 2]) }, { n: [1] }, { x: held([Number.NaN]) }],
    [{ x: held([Number.NaN]) }],
    [{ x: held([3, 4]) }],
    [{ n: [1] }],
  ]);
  expect(nanCounts(file)).toEqual([2 * hold, hold, 0, 0].map((nans) => [nans, undefined]));
  for (const condition of ["isnan(x)", "x = 'NaN'::DOUBLE", "x > 100", "x NOT IN (1, 2, 3, 4)"]) {
    const [{ n }] = await query(`SELECT count(*)::INT AS n FROM t WHERE ${condition}`, { t: file });
    expect(n, condition).toBe(3 * hold);
  }
});

test("a dictionary of over 65,536 texts keeps them apart", async () => {
  const file = await write({ text: "string" }, [[{ text: count(70_000, String) }]]);
  const sql =
    "SELECT count(*) AS n FROM (SELECT text, row_number() OVER () - 1 AS i FROM t) WHERE text = i::VARCHAR";
  expect(await query(sql, { t: file })).toEqual([{ n: 70_000n }]);
});

test("a long text that stands still is stored once, and takes no memory for its rows", async () => {
  const before = wasmMemory().buffer.byteLength;
  const file = await write({ text: "string" }, [[{ text: repeat(90_000, "map ".repeat(250_000)) }]]);
  expect(file.length).toBeLessThan(100_000);
  expect(wasmMemory().buffer.byteLength).toBe(before);
  expect(await query("SELECT length(text) AS n FROM (FROM t LIMIT 1)", { t: file })).toEqual([
    { n: 1_000_000n },
  ]);
});

test("in a large file, noise skips compression while other columns keep it", async () => {
  const noise = count(90_000, (row) => Math.sin(row) * 1e3);
  const block = { x: noise, steps: count(90_000) };
  const groups = repeat(16, [block, { steps: [1, 2] }]);
  const file = await write({ x: "number", steps: "number" }, groups);
  const codecs = (column) => [...new Set(chunksOf(file, column).map(({ codec }) => codec))];
  expect([codecs(0), codecs(1)]).toEqual([["ZSTD", "UNCOMPRESSED"], ["ZSTD"]]);
  const rows = await query("SELECT x FROM t OFFSET 15 * 90002", { t: file });
  expect(rows.map(({ x }) => x)).toEqual([...noise, null, null]);
});
