import { z } from "zod";
import { SEVERITIES } from "../../room/abi/constants.ts";
import { type SessionItem, sessionFiltersSchema } from "../../room/protocol/session.ts";
import { findEvents } from "../query/events.ts";
import { listInputs } from "../query/inputs.ts";
import { describeSession } from "../query/overview.ts";
import { listPhases } from "../query/phases.ts";
import { def, key, paging, period } from "./arguments.ts";
import { sessionTool, type Tool } from "./tool.ts";

/** Fewer than the route's default, since each item is long and an agent pays for every one. */
const SESSIONS_IN_PAGE = 20;
const MAX_SESSIONS_IN_PAGE = 100;

const FLAGS_OF_A_SESSION = 3;

function shorten(item: SessionItem): SessionItem & { moreFlags?: number } {
  const flags = item.flags.slice(0, FLAGS_OF_A_SESSION);
  return { ...item, flags, moreFlags: item.flags.length - flags.length || undefined };
}

const filters = z.strictObject({
  ...sessionFiltersSchema.shape,
  limit: sessionFiltersSchema.shape.limit.describe(
    `Sessions in a page: ${SESSIONS_IN_PAGE} by default, ${MAX_SESSIONS_IN_PAGE} at most`,
  ),
});

const listSessions: Tool<typeof filters> = {
  name: "list_sessions",
  title: "List sessions",
  description:
    "Lists recorded sessions, newest first, with their players, length, result and first flags. A flag marks the tick of a " +
    "fault, a broken invariant or a player's report, so flagged: true finds the sessions that went wrong. " +
    "An id that starts with guest- or account- is the same person in every session: pass it as player to follow them. " +
    'For the newest session you can skip this: every other tool takes session: "last".',
  input: filters,
  async run({ limit = SESSIONS_IN_PAGE, ...rest }, archive) {
    const page = await archive.list({ ...rest, limit: Math.min(limit, MAX_SESSIONS_IN_PAGE) });
    return { ...page, sessions: page.sessions.map(shorten) };
  },
};

/** The tools that list sessions, and a session's names, log, phases and inputs. */
export const OVERVIEW_TOOLS: Tool[] = [
  listSessions,
  sessionTool({
    name: "describe_session",
    title: "Describe a session",
    description:
      "Start here. Gives the names that the other tools need: every entity that lived (objects, with its key " +
      "and its first and last tick), every field (variables, with its def, tag and type), the kinds of event " +
      "that were logged, the input types and the systems in the order they run. Also the session's length, its " +
      "tick rate, and its faults and broken invariants with file and line. Next: find_events for what was " +
      "logged, or find_state for when a value went wrong.",
    input: { def: def.optional().describe("Lists only the objects of this kind"), ...paging },
    ask: describeSession,
  }),
  sessionTool({
    name: "find_events",
    title: "Find events",
    description:
      "Searches the session's log, in order: what the game logged, and join, leave, tune, phase-begin, " +
      'phase-end, end, fault, invariant and a player\'s report. severityMin: "warning" finds trouble. Each ' +
      "event has its tick, the key of the entity it is about, its facts as props, and the system that logged " +
      "it as source. Next: get_world at that tick, or why on a value that looks wrong.",
    input: {
      name: z.string().optional().describe("One kind of event, exactly; describe_session lists them"),
      severityMin: z
        .string()
        .toLowerCase()
        .pipe(z.enum(SEVERITIES))
        .optional()
        .describe(`At least this severe: ${SEVERITIES.join(", ")}`),
      key: key.optional(),
      ...period,
      ...paging,
    },
    ask: findEvents,
  }),
  sessionTool({
    name: "list_segments",
    title: "List phases",
    description:
      "Lists the phases that the game marked, such as rounds or laps, with their bounds in seconds (tMin, tMax) " +
      'and in ticks. index counts from 1 for each type. Use it to turn "in round 2" into the period that other ' +
      "tools take. An unfinished phase was never ended: it lasts until the next of its type or the session's end.",
    input: { type: z.string().optional().describe('One type of phase, such as "round"'), ...paging },
    ask: listPhases,
  }),
  sessionTool({
    name: "list_inputs",
    title: "List inputs",
    description:
      "Lists what players and bots pressed, in the order it was applied. An input of tick n is applied before " +
      "that tick's systems run. Use a short period before a bug to see what set it off. A session that another " +
      "server reported (observed) has no inputs.",
    input: {
      player: z.string().optional().describe("A player's id, as in an entity's owner"),
      type: z.string().optional().describe("One type of input"),
      ...period,
      ...paging,
    },
    ask: listInputs,
  }),
];
