import { OUT_OF_MEMORY, tooSlow } from "../../analysis/sql/errors.ts";
import { type QueryResult, type ResultLimits, readQuery } from "../../analysis/sql/query.ts";
import { TickreelError } from "../../room/errors.ts";
import { fromReply, type Reply } from "../../room/reply.ts";
import { forkScript } from "../fork-script.ts";
import type { TableFiles } from "./database.ts";
import type { QueryRequest } from "./query-process.ts";

/** How long a query may run, not counting the replays that build its tables. */
export const DEFAULT_SECONDS = 30;

/**
 * Runs a query on the tables that `build` makes once the query has proved sound. DuckDB gets a process of its own,
 * since killing that stops any query at once, and one that exhausts the memory takes nothing else with it.
 */
export async function runLocally<Built extends { tables: TableFiles }>(
  text: string,
  build: () => Promise<Built>,
  { seconds = DEFAULT_SECONDS, ...limits }: ResultLimits & { seconds?: number },
): Promise<Built & { result: QueryResult }> {
  const query = readQuery(text);
  const child = forkScript("query-process.js");
  let timer: NodeJS.Timeout | undefined;
  const ask = (request: QueryRequest, allowed: number): Promise<QueryResult> =>
    new Promise<Reply<QueryResult>>((resolve, reject) => {
      const stopped = (): void =>
        reject(
          child.signalCode
            ? new TickreelError("too-large", OUT_OF_MEMORY)
            : new TickreelError("unavailable", "DuckDB could not be started"),
        );
      timer = setTimeout(
        () => reject(tooSlow(allowed, "ask for less, or give `tickreel sql` a longer --timeout")),
        allowed * 1000,
      );
      child.once("exit", stopped).once("message", resolve);
      child.send(request, (error) => error && stopped());
    })
      .finally(() => clearTimeout(timer))
      .then(fromReply);
  try {
    await ask({ query }, Math.max(seconds, DEFAULT_SECONDS));
    const built = await build();
    return { ...built, result: await ask({ query, run: { tables: built.tables, limits } }, seconds) };
  } finally {
    child.kill("SIGKILL");
  }
}
