import type { Archive } from "../../analysis/mcp/tool.ts";
import type { ResultLimits, SessionChoice } from "../../analysis/sql/query.ts";
import type { SqlWorkspace } from "../sql/workspace.ts";

/** An archive that is served on this computer, beside DuckDB. */
export interface LocalArchive extends Archive {
  /** With a list of sessions, the query is also over the recordings at `paths`. */
  sql(
    query: string,
    choice: SessionChoice,
    limits: ResultLimits,
    paths?: string[],
  ): ReturnType<SqlWorkspace["ask"]>;
}
