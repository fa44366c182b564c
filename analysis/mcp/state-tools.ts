import { z } from "zod";
import { OPERATORS } from "../query/condition.ts";
import { getSeries } from "../query/series.ts";
import { findState } from "../query/spans.ts";
import { getState, getWorld } from "../query/state.ts";
import { summarizeChange } from "../query/summary.ts";
import { def, key, moment, paging, period, tag } from "./arguments.ts";
import { sessionTool, type Tool } from "./tool.ts";

/** The tools that read the world's values, at a moment or over a period. */
export const STATE_TOOLS: Tool[] = [
  sessionTool({
    name: "get_state",
    title: "Get an entity's state",
    description:
      "Gives one entity's values as of a moment: after that tick's inputs and systems have run. It is as quick " +
      "late in a session as early. To see what one tick did, ask for it and for the tick before.",
    input: {
      key,
      ...moment,
      tags: z.array(tag).optional().describe("The default is every field, with very long values cut"),
    },
    ask: getState,
  }),
  sessionTool({
    name: "get_world",
    title: "Get the whole world",
    description:
      "Gives every living entity's values as of a moment, with the globals, the players and the tunables. " +
      "Use it to see what surrounded an entity when something went wrong.",
    input: { ...moment, def: def.optional(), ...paging },
    ask: getWorld,
  }),
  sessionTool({
    name: "summarize_change",
    title: "Summarize a value",
    description:
      "Sums up one value of one entity over a period: start, end, delta, min and max with their first ticks, " +
      "the time-weighted mean, and the number of changes. It covers only the ticks through which the entity " +
      "lived (fromTick, toTick). A vector gives an array of each. If the value was ever NaN, the mean is NaN, " +
      "min and max are of the other ticks, and nan says from when. Cheaper to read than get_series.",
    input: { key, tag, ...period },
    ask: summarizeChange,
  }),
  sessionTool({
    name: "get_series",
    title: "Get a value over time",
    description:
      "Gives one value of one entity at the start of a period and at each tick where it changed; it holds " +
      "until the next point. For the shape of a long period, pass maxPoints (50 is plenty): thinning keeps the " +
      "highs, the lows and NaN, so a spike is never lost. Then ask again for a few ticks around it.",
    input: {
      key,
      tag,
      ...period,
      maxPoints: z.int().positive().optional().describe("Thins the whole period to at most this many points"),
      ...paging,
    },
    ask: getSeries,
  }),
  sessionTool({
    name: "find_state",
    title: "Find when a condition held",
    description:
      "Finds the spans of ticks through which a condition held, for every entity of a kind, earliest first. " +
      'This turns a symptom into a tick: "the car fell through the floor" is def "car", tag "pos_y", op "<", ' +
      'value 0. To find NaN, use op "=" and value "NaN"; it is neither above nor below any number. Next: why, ' +
      "with the span's key, that tag and its fromTick.",
    input: {
      def,
      tag,
      op: z.enum(OPERATORS),
      value: z
        .union([z.number(), z.string(), z.boolean(), z.null(), z.array(z.unknown()), z.looseObject({})])
        .describe('Of the tag\'s type. Write a bigint, "NaN" and "Infinity" as strings'),
      ...period,
      ...paging,
    },
    ask: findState,
  }),
];
