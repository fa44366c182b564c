import { z } from "zod";
import { MAX_TICK } from "../../room/abi/entry.ts";
import { TickreelError } from "../../room/errors.ts";
import { provided, type Tool } from "./tool.ts";

const input = z.strictObject({
  folder: z.string().describe("The game's folder"),
  ticks: z.int().positive().max(MAX_TICK).default(50_000).describe("How many ticks to play in all"),
  from: z
    .string()
    .optional()
    .describe('A session to branch off: its id, or "last". The default is a new room'),
  tick: z.int().nonnegative().optional().describe("With from: the moment. The default is near its end"),
  bots: z.int().min(0).max(1000).default(0).describe("How many players to play as. With 0: one, then more"),
  seed: z.int().nonnegative().default(1),
  cells: z
    .array(z.string())
    .min(1)
    .optional()
    .describe(
      'The fields that mean progress, such as ["runner.pos/2", "runner.key"], where /2 is a cell\'s size',
    ),
  out: z.string().endsWith(".tickreel").optional().describe("A new file for the recording"),
});

/** What the tool is asked. */
export type ExploreRequest = z.output<typeof input>;

export const EXPLORE_TOOL: Tool<typeof input> = {
  name: "explore",
  title: "Search for a failure",
  description:
    "Searches a game's present code for a fault or a broken invariant, by playing on from states that are rarely " +
    "reached. It gets through mazes, keys and sequences that bots do not. To ask whether a state can be reached, " +
    "add an invariant that forbids it. The way there is written to a new file, and the other tools take the " +
    "answer's session. ok means that nothing was found in these ticks, not that nothing can be.",
  input,
  needs: "explore",
  writes: true,
  async run(request, archive) {
    if (request.from === undefined && request.tick !== undefined)
      throw new TickreelError("invalid-request", "tick is a moment of a session, so it needs from");
    return provided(archive.explore)(request);
  },
};
