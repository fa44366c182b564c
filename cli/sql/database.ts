import {
  type DuckDBConnection,
  DuckDBInstance,
  DuckDBMapValue,
  DuckDBTypeId,
  type DuckDBValueConverter,
  JSDuckDBValueConverter,
  objectArrayFromMapValue,
} from "@duckdb/node-api";
import { z } from "zod";
import { errorAt, queryError, READS_ONLY_TABLES, upToByte } from "../../analysis/sql/errors.ts";
import {
  confinement,
  type Database,
  notOneSelect,
  type QueryResult,
  type ResultLimits,
  runQuery,
} from "../../analysis/sql/query.ts";
import { namedIn, SQL_TABLES, type SqlTable, sqlText, unbuiltView } from "../../analysis/sql/text.ts";
import { TickreelError } from "../../room/errors.ts";

/** The Parquet files behind each table, as paths under `folder`. */
export interface TableFiles {
  folder: string;
  files: Partial<Record<SqlTable, string[]>>;
  /** Which of the listed sessions count, if not all. */
  sessions?: string[];
}

const MEMORY_LIMIT = "2GiB";

/** The only table functions that a query may call. Others read files, or write them, as `enable_logging` can. */
const TABLE_FUNCTIONS =
  /^(range|generate_series|unnest|json_each|json_tree|duckdb_(columns|views|tables|functions))$/i;

/** The columns that a dataset has in its folders' names. */
const PATH_COLUMNS = ["game_slug", "played_on"];

const callSchema = z.object({
  type: z.literal("TABLE_FUNCTION"),
  query_location: z.number(),
  function: z.object({ function_name: z.string() }),
});

const convert: DuckDBValueConverter<unknown> = (value, type) => {
  if (type.typeId !== DuckDBTypeId.MAP || !(value instanceof DuckDBMapValue))
    // It only passes on what this converter makes of the parts.
    return JSDuckDBValueConverter(value, type, convert as typeof JSDuckDBValueConverter);
  return new Map(objectArrayFromMapValue(value, type, convert).map(({ key, value }) => [key, value]));
};

/** DuckDB on this computer, for one query. It takes over the process's working folder. */
export class LocalDatabase implements Database {
  readonly #connection: DuckDBConnection;

  static async open(): Promise<LocalDatabase> {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      memory_limit: MEMORY_LIMIT,
    });
    const connection = await instance.connect();
    await connection.run("SET errors_as_json = true; SET TimeZone = 'UTC'");
    return new LocalDatabase(connection);
  }

  private constructor(connection: DuckDBConnection) {
    this.#connection = connection;
  }

  /** Refuses a query that does not parse, is not one SELECT, or calls what it may not. It needs no table. */
  async check(query: string): Promise<void> {
    const parsed = await this.#connection.runAndReadAll("SELECT json_serialize_sql($1::VARCHAR)", [query]);
    const tree = JSON.parse(String(parsed.getRows()[0]?.[0]), (_key, node) => {
      if (node?.type !== "TABLE_FUNCTION") return node;
      const { function: called, query_location: at } = callSchema.parse(node);
      if (TABLE_FUNCTIONS.test(called.function_name)) return node;
      const reason = `${called.function_name} is not allowed: ${READS_ONLY_TABLES}`;
      throw new TickreelError("forbidden", errorAt(query, upToByte(query, at), reason).message);
    });
    if (tree.error_type === "parser")
      throw errorAt(query, upToByte(query, Number(tree.position ?? 0)), tree.error_message);
    if (tree.statements?.length !== 1) throw notOneSelect();
  }

  /** Runs a query that has passed `check`. */
  async run(
    query: string,
    { folder, files, sessions }: TableFiles,
    limits: ResultLimits,
  ): Promise<QueryResult> {
    // DuckDB would read a `*`, `[` or `=` in the folder's own path as a pattern or a column.
    process.chdir(folder);
    const options = `union_by_name = true, hive_partitioning = ${namedIn(query, PATH_COLUMNS).length > 0}`;
    const viewOf = (table: SqlTable): string => {
      const paths = files[table];
      if (!paths?.length) return unbuiltView(table);
      const chosen = table === "sessions" && sessions ? `WHERE session IN (${sessions.map(sqlText)})` : "";
      return `CREATE VIEW ${table} AS FROM read_parquet([${paths.map(sqlText)}], ${options}) ${chosen}`;
    };
    for (const statement of [...confinement(Object.values(files).flat()), ...SQL_TABLES.map(viewOf)]) {
      await this.#connection.run(statement).catch((thrown) => {
        throw queryError(thrown, statement);
      });
    }
    return runQuery(this, query, limits);
  }

  prepare(sql: string): Promise<unknown> {
    return this.#connection.prepare(sql);
  }

  async *rows(sql: string): AsyncGenerator<unknown[]> {
    const result = await this.#connection.run(sql);
    for await (const chunk of result) yield* chunk.convertRows(convert);
  }
}
