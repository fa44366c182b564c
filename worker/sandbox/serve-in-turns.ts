import type { Outcome, Script } from "../../room/abi/simulation.ts";
import { Turns } from "../../room/give-way.ts";
import type { PortReply, PortRequest } from "../../room/sandbox/port.ts";

type Serve = (request: PortRequest) => PortReply;

/** A run may stop early once it has logged or watched a great deal, which keeps its reply small. */
const MAX_ENTRIES = 1000;

/** Gives, for one tick after another, the items of that tick. */
function tickByTick<T>(items: T[], tickOf: (item: T) => number): (tick: number) => T[] {
  let next = 0;
  return (tick) => {
    const due: T[] = [];
    for (let item = items[next]; item !== undefined && tickOf(item) <= tick; item = items[++next]) {
      if (tickOf(item) === tick) due.push(item);
    }
    return due;
  };
}

/** One `run`, made of a call for each tick, since any tick may be the slow one. */
async function runInTurns(
  serve: Serve,
  turns: Turns,
  simulation: string,
  script: Script,
): Promise<PortReply> {
  const cuesAt = tickByTick(script.cues, ({ tick }) => tick);
  const checksumsAt = tickByTick(script.checksumTicks ?? [], (tick) => tick);
  /** Every list of the outcomes so far, joined. */
  const lists: Record<string, unknown[]> = {};
  const count = (name: keyof Outcome): number => lists[name]?.length ?? 0;
  // The first call plays nothing, and says where the world stands.
  for (let toTick = 0; ; ) {
    const step: Script = { ...script, toTick, cues: cuesAt(toTick), checksumTicks: checksumsAt(toTick) };
    const reply = serve({ simulation, method: "run", args: [step] });
    if ("error" in reply) return reply;
    // That is what `run` gives.
    const outcome = reply.value as Outcome;
    for (const [name, items] of Object.entries(outcome)) {
      if (!Array.isArray(items)) continue;
      lists[name] ??= [];
      lists[name].push(...items);
    }
    const isCutShort =
      outcome.full ||
      count("log") + count("writes") > MAX_ENTRIES ||
      (script.stopAtFailure && count("failures") > 0);
    if (outcome.tick >= script.toTick || outcome.ended || (toTick > 0 && isCutShort))
      return { value: { ...outcome, ...lists } };
    toTick = outcome.tick + 1;
    if (turns.isOver) await turns.wait();
  }
}

/** Serves a job as `serve` would, but never holds the thread for longer than a turn and one tick. */
export function serveInTurns(serve: Serve): (request: PortRequest) => Promise<PortReply> {
  const turns = new Turns();
  return async (request) => {
    await turns.wait();
    if (request.method !== "run") return serve(request);
    // That is what `run` takes.
    return runInTurns(serve, turns, request.simulation, request.args[0] as Script);
  };
}
