import { z } from "zod";
import { BUG_STATUSES } from "../../room/protocol/bug.ts";
import { nameSchema } from "../../room/recording/segment.ts";
import { provided, type Tool } from "./tool.ts";

/** An agent pays for each, and the most urgent come first. */
const BUGS_IN_PAGE = 20;
const MAX_BUGS_IN_PAGE = 100;

const input = z.strictObject({
  game: nameSchema.optional().describe("Only this game's"),
  status: z.enum(BUG_STATUSES).optional().describe("Only those with this status"),
  limit: z.int().min(1).optional().describe(`${BUGS_IN_PAGE} by default, ${MAX_BUGS_IN_PAGE} at most`),
  cursor: z.string().regex(/^\d+$/).optional().describe("From the previous page"),
});

/** The tool that lists a platform's bugs. */
export const BUGS_TOOL: Tool<typeof input> = {
  name: "list_bugs",
  title: "List bugs",
  description:
    "Lists faults, broken invariants and views' errors, grouped across sessions and builds, with players' reports " +
    "beside them; the most urgent first. Each has an example: a session and a tick for the other tools. Every " +
    "publish, and every save under `tickreel dev`, replays the examples: status is open while one still fails, " +
    "fixed once it does not, regressed if it fails again, and unproven if the replay cannot tell. A report's " +
    "cause is the bug that explains it. Next: get_world or why at the example's tick.",
  input,
  needs: "bugs",
  async run({ game, status, limit = BUGS_IN_PAGE, cursor = "0" }, archive) {
    const { bugs, pending } = await provided(archive.bugs)(game);
    const found = bugs.filter((bug) => bug.status === (status ?? bug.status));
    const end = Number(cursor) + Math.min(limit, MAX_BUGS_IN_PAGE);
    return {
      bugs: found.slice(Number(cursor), end),
      pending,
      cursor: end < found.length ? String(end) : null,
    };
  },
};
