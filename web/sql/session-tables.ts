import { columnFromArray, tableFromColumns } from "@uwdata/flechette";
import { ARROW_TYPES } from "../../analysis/parquet/rows.ts";
import { describeRecording } from "../../analysis/query/session-item.ts";
import { type QueryResult, runQuery } from "../../analysis/sql/query.ts";
import {
  namedIn,
  SQL_TABLES,
  type SqlTable,
  sqlName,
  tablesOf,
  unbuiltView,
} from "../../analysis/sql/text.ts";
import type { TableName } from "../../analysis/table/names.ts";
import { TableReplay } from "../../analysis/table/replay.ts";
import { openRowTable } from "../../analysis/table/row-tables.ts";
import { sessionCells, sessionsTable } from "../../analysis/table/sessions.ts";
import { columnsOf, kindsOf } from "../../room/engine/schema.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { ReplayState } from "../replay/replay-state.ts";
import { BrowserDatabase, PARTS } from "./database.ts";
import { jsonAdvice } from "./json-macros.ts";
import { loadState, NOT_LOADED, sqlTypeOf } from "./state-view.ts";

const LIMITS = { maxRows: 100_000, maxBytes: 32 * MB };

/** Runs the part of the work that is the query's own, and not the loading of its tables. */
export type Timing = (run: () => Promise<QueryResult>) => Promise<QueryResult>;

/** The viewer's session as tables, each loaded when a query first names it. Ask one query at a time. */
export class SessionTables {
  readonly #database: BrowserDatabase;
  readonly #state: ReplayState;
  readonly #loaded = new Set<SqlTable>();
  /** The fields that `state` holds. */
  #fields: string[] = [];

  /** Starts DuckDB, which runs until `closed` aborts. */
  static async open(state: ReplayState, closed: AbortSignal): Promise<SessionTables> {
    const database = await BrowserDatabase.open(closed);
    await database.run(SQL_TABLES.map(unbuiltView).join(";\n"));
    return new SessionTables(database, state);
  }

  private constructor(database: BrowserDatabase, state: ReplayState) {
    this.#database = database;
    this.#state = state;
  }

  async ask(query: string, timed: Timing): Promise<QueryResult> {
    const columns = columnsOf(...Object.values(kindsOf(this.#state.replay.sandbox.info.description)));
    const named = columns.filter(({ name }) => namedIn(query, [name]).length > 0);
    for (const table of tablesOf(query)) {
      if (table === "state") await this.#loadFields(named);
      else if (!this.#loaded.has(table))
        await (table === "sessions" ? this.#loadSessions() : this.#loadRows(table));
      this.#loaded.add(table);
    }
    const run = (): Promise<QueryResult> => timed(() => runQuery(this.#database, query, LIMITS));
    try {
      return await run();
    } catch (error) {
      const advice = jsonAdvice(messageOf(error), query);
      if (advice) throw new TickreelError("invalid-request", advice);
      if (!messageOf(error).includes(NOT_LOADED)) throw error;
      // The query reads fields that it does not name, as `*` does.
      await this.#loadFields(columns);
      return run();
    }
  }

  async #loadFields(columns: { field: string }[]): Promise<void> {
    const fields = [...new Set([...this.#fields, ...columns.map(({ field }) => field)])];
    if (this.#loaded.has("state") && fields.length === this.#fields.length) return;
    // A load that fails leaves the table part full.
    this.#loaded.delete("state");
    await loadState(this.#database, this.#state.replay.background, fields);
    this.#fields = fields;
    this.#loaded.add("state");
  }

  async #loadRows(table: Exclude<TableName, "state">): Promise<void> {
    const session = this.#state.replay.background;
    const { headings, rows } = await openRowTable(table, session, new TableReplay(session));
    const definitions = headings.map((heading) => `${sqlName(heading.name)} ${sqlTypeOf(heading)}`);
    await this.#database.run(`CREATE OR REPLACE TABLE ${PARTS}.${table} (${definitions})`);
    for await (const part of rows) {
      if (part.length === 0) continue;
      const columns = headings.map(({ name, type }, index) => {
        const cells = part.map((row) => row[index] ?? null);
        return [name, columnFromArray(cells, ARROW_TYPES[type]())] as const;
      });
      await this.#database.insert(table, tableFromColumns(Object.fromEntries(columns)), false);
    }
    await this.#show(table);
  }

  async #loadSessions(): Promise<void> {
    const { recording, bytes, item } = this.#state.replay;
    const { complete, gaps, divergences, unsupported } = await this.#state.checked;
    const faithful = complete && gaps.length + divergences.length + unsupported === 0;
    const described = item ?? (await describeRecording(recording, bytes)).item;
    await this.#database.insert("sessions", sessionsTable([sessionCells({ ...described, faithful })]), true);
    await this.#show("sessions");
  }

  async #show(table: SqlTable): Promise<void> {
    await this.#database.run(`CREATE OR REPLACE VIEW ${table} AS FROM ${PARTS}.${table}`);
  }
}
