import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sqlText } from "../../../analysis/sql/text.ts";
import { JSON_MACROS } from "../../../web/sql/json-macros.ts";
import { query } from "../../support/duckdb.ts";

/* The browser's DuckDB with the macros, against the real JSON extension of the one for Node. */

const require = createRequire(import.meta.url);
const { createDuckDB, VoidLogger, NODE_RUNTIME } = require("@duckdb/duckdb-wasm/blocking");
const bundle = (name) => ({ mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`) });
const database = await createDuckDB({ mvp: bundle("mvp"), eh: bundle("eh") }, new VoidLogger(), NODE_RUNTIME);
await database.instantiate();
const connection = database.connect();
connection.query(["SET autoload_known_extensions = false", ...JSON_MACROS].join(";"));
const withMacros = (sql) =>
  connection
    .query(sql)
    .toArray()
    .map((row) => row.toJSON());

const text = fc.string({ unit: fc.constantFrom(...'a"\\,:[]{} \n\t\u0001é😀/nu'), maxLength: 6 });
const { value } = fc.letrec((again) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      text,
      fc.boolean(),
      fc.constant(null),
      fc.integer().map((whole) => whole / 8),
    ),
    fc.array(again("value"), { maxLength: 3 }),
    fc.dictionary(fc.oneof(fc.constantFrom("a", "b", "a.b", "0"), text), again("value"), { maxKeys: 4 }),
  ),
}));
const documents = fc
  .sample(value, { seed: 18, numRuns: 400 })
  .map((each, at) => JSON.stringify(each, null, at % 2));

test.each(["'a'", "'a.b'", "'0'", "0", "(-1)", "'$'", "'$.a.b'", `'$."a.b"[0]'`, "'$[1].a'", "'/0/a'"])(
  "the path %s finds what DuckDB's extension does",
  async (path) => {
    const sql = `SELECT j->>${path} AS plain, json_extract(j, ${path})::TEXT AS quoted
      FROM (VALUES ${documents.map((each, at) => `(${at}, ${sqlText(each)})`)}, (-1, NULL)) t(i, j) ORDER BY i`;
    const expected = await query(sql);
    expect(expected.some(({ plain }) => plain !== null)).toBe(true);
    expect(withMacros(sql)).toEqual(expected);
  },
);

test("what the macros cannot read is an error", () => {
  for (const path of ["*", "$.*", "$[#-1]"])
    expect(() => withMacros(`SELECT '[1]'->>'${path}'`)).toThrow("paths of keys");
  for (const document of ["nonsense", '{"a":', `${"[".repeat(41)}${"]".repeat(41)}`])
    expect(() => withMacros(`SELECT '${document}'->>'a'`)).toThrow("not JSON");
});
