import initSqlJs from "sql.js";

const { Database } = await initSqlJs();

/** D1 on SQLite in this process, with the limits that production has and the local runtime lacks. */
export class StrictDatabase {
  sqlite = new Database();
  /** Every statement that ran, while this is an array. */
  history = undefined;
  /** Changes statements before they run, to plant a bug. */
  rewrite = (sql: string) => sql;
  /** Called inside the transaction. */
  afterStatement = (_sql: string) => {};
  #cloud;
  #prepared = new Map();

  constructor(cloud) {
    this.#cloud = cloud;
    this.sqlite.run("pragma foreign_keys = on");
  }

  /** Empties it for another cloud. Its tables and its compiled statements stay, which saves much of a seed's time. */
  reuse(cloud) {
    const tables = this.rows(
      "select name from sqlite_master where type = 'table' and name != 'd1_migrations'",
    );
    for (const { name } of tables) this.rows(`delete from ${name}`);
    this.#cloud = cloud;
    this.rewrite = (sql) => sql;
    this.afterStatement = () => {};
    return this;
  }

  /** For a test's own look at the tables. */
  rows(sql: string, params = []) {
    return this.#query(sql, params, (statement) => statement.getAsObject());
  }

  #query(sql: string, params, readRow) {
    const statement = this.#prepared.get(sql) ?? this.sqlite.prepare(sql);
    this.#prepared.set(sql, statement);
    const rows = [];
    try {
      statement.bind(params);
      while (statement.step()) rows.push(readRow(statement));
    } finally {
      statement.reset();
    }
    return rows;
  }

  prepare(sql: string, params = []) {
    const all = async () => (await this.batch([{ sql, params }]))[0];
    // As arrays, which keep two columns of one name apart.
    const raw = async () => (await this.batch([{ sql, params }], (statement) => statement.get()))[0].results;
    return { sql, params, bind: (...values) => this.prepare(sql, values), all, run: all, raw };
  }

  batch(statements, readRow = (statement) => statement.getAsObject()) {
    const cloud = this.#cloud;
    cloud.spend("queries", statements.length);
    for (const { sql, params } of statements) {
      cloud.require(params.length <= 100, `D1 takes 100 parameters, not ${params.length}`);
      cloud.require(sql.length <= 100_000, "D1 takes statements of 100 KB");
      cloud.require(
        params.every((value) => Buffer.byteLength(String(value)) <= 2e6),
        "D1 takes values of 2 MB",
      );
    }
    return cloud.call("D1", () => {
      this.history?.push(...statements);
      this.rows("begin");
      try {
        const results = statements.map(({ sql, params }) => {
          const rows = this.#query(this.rewrite(sql), params, readRow);
          this.afterStatement(sql);
          return { results: rows };
        });
        this.rows("commit");
        return results;
      } catch (error) {
        this.sqlite.run("rollback");
        throw new Error(`D1_ERROR: ${error.message}`);
      }
    });
  }
}
