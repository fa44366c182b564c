import {
  Column as ArrowColumn,
  batchType,
  columnFromArray,
  dictionary,
  tableFromColumns,
  utf8,
} from "@uwdata/flechette";
import type { Heading } from "../../analysis/parquet/chunk.ts";
import type { OpenSession } from "../../analysis/query/reader.ts";
import { sqlName, sqlText } from "../../analysis/sql/text.ts";
import { TableReplay } from "../../analysis/table/replay.ts";
import { headingOf } from "../../analysis/table/table.ts";
import type { Column } from "../../room/abi/batch.ts";
import { type ColumnDescription, columnsOf, kindsOf } from "../../room/engine/schema.ts";
import { type BrowserDatabase, PARTS } from "./database.ts";

/*
 * The state table is wide and sparse. So each kind is stored apart, with only the fields that queries have named,
 * and `state` is a view that joins them up.
 */

/** What reading a field that was left out fails with. DuckDB works out only the columns that a query uses. */
export const NOT_LOADED = "tickreel: this field is not loaded";

/** Each kind of each window is an insert, and an insert costs milliseconds however small it is. */
const WINDOW_ROWS = 300_000;

const SQL_TYPES: Record<Heading["type"], string> = {
  number: "DOUBLE",
  int: "INTEGER",
  bigint: "BIGINT",
  boolean: "BOOLEAN",
  string: "VARCHAR",
};

/** A column's type, as SQL names it. */
export function sqlTypeOf({ type }: Heading): string {
  return SQL_TYPES[type];
}

function toArrow(column: Column): ArrowColumn<unknown> {
  if (!("codes" in column)) return columnFromArray(column);
  const texts = columnFromArray(column.texts, utf8());
  const type = dictionary(texts.type);
  const batch = new (batchType(type))({
    length: column.codes.length,
    nullCount: 0,
    validity: new Uint8Array(),
    type,
    values: column.codes,
  });
  return new ArrowColumn([batch.setDictionary(texts)]);
}

/** Replays a session into the view `state`, with these fields. */
export async function loadState(
  database: BrowserDatabase,
  session: OpenSession,
  fields: string[],
): Promise<void> {
  const kinds = Object.entries(kindsOf(session.sandbox.info.description));
  const all = columnsOf(...kinds.map(([, declared]) => declared));
  const typeOf = (column: ColumnDescription): string => sqlTypeOf(headingOf(column));
  const lead = `${sqlText(session.stream.header.session)} AS session, tick`;

  const parts = kinds.map(([def, declared], index) => {
    const table = `kind_${index}`;
    const own = columnsOf(declared);
    const stored = own.filter(({ field }) => fields.includes(field));
    const definitions = stored.map((column) => `, ${sqlName(column.name)} ${typeOf(column)}`).join("");
    const cells = own.map((column) =>
      stored.includes(column)
        ? `, ${sqlName(column.name)}`
        : `, if(tick IS NULL, NULL::${typeOf(column)}, error('${NOT_LOADED}')) AS ${sqlName(column.name)}`,
    );
    return {
      ...{ def, table, stored },
      create: `CREATE OR REPLACE TABLE ${PARTS}.${table} (tick INTEGER, id INTEGER, owner VARCHAR${definitions})`,
      select: `SELECT ${lead}, ${sqlText(def)} AS def, id, owner${cells.join("")} FROM ${PARTS}.${table}`,
    };
  });
  const nulls = all.map((column) => `, NULL::${typeOf(column)} AS ${sqlName(column.name)}`).join("");
  const headings = `SELECT '' AS session, 0 AS tick, '' AS def, 0 AS id, '' AS owner${nulls} WHERE false`;
  const view = [headings, ...parts.map(({ select }) => select)].join(" UNION ALL BY NAME ");
  await database.run(
    [...parts.map(({ create }) => create), `CREATE OR REPLACE VIEW state AS ${view}`].join(";\n"),
  );

  for await (const batch of new TableReplay(session).batches({ fields, maxRows: WINDOW_ROWS })) {
    const inserts = batch.kinds.map(({ def, tick, id, owner, columns }) => {
      const part = parts.find((each) => each.def === def);
      if (!part) return undefined;
      const values = [tick, id, owner, ...part.stored.flatMap(({ name }) => columns[name] ?? [])];
      return database.insert(
        part.table,
        tableFromColumns(values.map((column, at) => [`c${at}`, toArrow(column)])),
        false,
      );
    });
    await Promise.all(inserts);
  }
}
