import { z } from "zod";
import type { Hit } from "../../room/abi/simulation.ts";
import { placeSchema, splitPlace } from "../probe/place.ts";
import { clip, MAX_PAGE_ITEMS, takePage } from "../query/page.ts";
import { period } from "./arguments.ts";
import { provided, sessionTool, type Tool } from "./tool.ts";

export const PROBE_TOOL: Tool = {
  ...sessionTool({
    name: "probe",
    title: "Print an expression at a line",
    description:
      "Adds a print to one line of the recorded source, replays the session in a sandbox, and gives the " +
      "expression's value each time that the line ran. Use it after why, for what no field holds: local " +
      "variables, arguments and conditions. It is evaluated just before the line, or just after if it names " +
      "what the line declares. faithful says that the checksums still match, so the probe changed nothing. " +
      "A long list has stopped: ask again with its tick as fromTick.",
    input: {
      at: placeSchema.describe('A file and a line as why gives them, such as "game.ts:32"'),
      print: z.string().describe("A JavaScript expression that only reads, such as { id: car.id, grip }"),
      ...period,
    },
    async ask({ stream, session: { sandbox, build } }, { at, ...question }, archive) {
      const options = { ...question, ...splitPlace(at), stream, sandbox, build, maxHits: MAX_PAGE_ITEMS };
      const result = await provided(archive.probe)(options);
      const clipped = result.hits.map((hit, index): [number[], Hit] => [
        [index],
        { ...hit, value: clip(hit.value) },
      ]);
      const { items: hits } = await takePage(clipped, {});
      const next = result.hits[hits.length];
      return {
        ...result,
        hits,
        stopped: next ? { tick: next.tick, reason: "the answer is full" } : result.stopped,
      };
    },
  }),
  needs: "probe",
};
