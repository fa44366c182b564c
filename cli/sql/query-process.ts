import type { QueryResult, ResultLimits } from "../../analysis/sql/query.ts";
import { MB } from "../../room/limits.ts";
import { toReply } from "../../room/reply.ts";
import { LocalDatabase, type TableFiles } from "./database.ts";

/* The process in which one query runs. It is asked twice: to check the query and, once the tables are built, to run it. */

export interface QueryRequest {
  query: string;
  run?: { tables: TableFiles; limits: ResultLimits };
}

/** DuckDB's own limit leaves out single values and the result. */
const MAX_PROCESS_BYTES = 3072 * MB;
const WATCH_MS = 50;

/** Ends this process now. A plain exit would wait for the query. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}

const opening = LocalDatabase.open();

async function answer({ query, run }: QueryRequest): Promise<QueryResult | undefined> {
  const database = await opening;
  await database.check(query);
  return run && database.run(query, run.tables, run.limits);
}

process.on("message", async (request: QueryRequest) => process.send?.(await toReply(() => answer(request))));
process.on("disconnect", die);
setInterval(() => process.memoryUsage.rss() > MAX_PROCESS_BYTES && die(), WATCH_MS);
