import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { MAX_PAGE_ITEMS, MAX_PAGE_LENGTH } from "../query/page.ts";
import { answerOf } from "../sql/query.ts";
import { SQL_HELP } from "../sql/schema-help.ts";
import { provided, type Tool } from "./tool.ts";

const input = z.strictObject({
  query: z.string().describe("One SELECT statement in DuckDB's SQL"),
  session: z.string().optional().describe('A session\'s id from list_sessions. The default is "last"'),
  sessions: z.array(z.string()).min(1).optional().describe("Instead of session: several"),
  game: z.string().optional().describe("Instead of session: all the sessions of this game"),
});

export const SQL_TOOL: Tool<typeof input> = {
  name: "sql",
  title: "Run SQL over sessions",
  description: `Runs a DuckDB query over one session, several, or all of a game's. Use it to count, group, join and compare. A long result is cut, and says so: aggregate, or page with ORDER BY, LIMIT and OFFSET.\n${SQL_HELP}`,
  input,
  needs: "sql",
  async run({ query, session, sessions, game }, archive) {
    if ([session, sessions, game].filter((given) => given !== undefined).length > 1)
      throw new TickreelError("invalid-request", "give only one of session, sessions and game");
    const chosen = game === undefined ? { sources: sessions ?? [session ?? "last"] } : { game };
    const limits = { maxRows: MAX_PAGE_ITEMS, maxBytes: MAX_PAGE_LENGTH };
    const { result, warnings } = await provided(archive.sql)(query, chosen, limits);
    return answerOf(result, warnings);
  },
};
