import { url as inspectorUrl } from "node:inspector";
import { createContext, runInThisContext, Script } from "node:vm";
import type { LoadedGame, LoadGame, Simulation } from "../../room/abi/simulation.ts";
import type { Build } from "../../room/recording/build.ts";
import { errorFromBuild } from "../../room/sandbox/build-error.ts";
import { CALL_DEADLINE_MS, pastDeadline } from "./deadline.ts";

/** Only a script can be given a timeout, so calls pass through this one. */
const trampoline = new Script("work()");
const context = createContext({ work: undefined });

function call<T>(work: () => T, deadlineMs: number): T {
  context.work = work;
  try {
    // Someone with a debugger open may stop at a breakpoint for as long as they like.
    return trampoline.runInContext(context, {
      timeout: inspectorUrl() ? undefined : deadlineMs,
      displayErrors: false,
    });
  } catch (thrown) {
    const timedOut = Object(thrown).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw timedOut ? pastDeadline(deadlineMs) : errorFromBuild(thrown);
  } finally {
    context.work = undefined;
  }
}

function withDeadline(simulation: Simulation, deadlineMs: number): Simulation {
  return {
    play: (turn) => call(() => simulation.play(turn), deadlineMs),
    run: (script) => call(() => simulation.run(script), deadlineMs),
    trace: (cues) => call(() => simulation.trace(cues), deadlineMs),
    snapshot: () => call(() => simulation.snapshot(), deadlineMs),
    checksum: () => call(() => simulation.checksum(), deadlineMs),
    collect: (collection) => call(() => simulation.collect(collection), deadlineMs),
    columns: (last) => call(() => simulation.columns(last), deadlineMs),
    visibleTo: (viewers) => call(() => simulation.visibleTo(viewers), deadlineMs),
    get world() {
      return simulation.world;
    },
  };
}

/** Runs a build in this process, with all of its rights. It is only for one that was built from the author's own folder. */
export function loadInNode(
  { code, wasm }: Pick<Build, "code" | "wasm">,
  deadlineMs = CALL_DEADLINE_MS,
): LoadedGame {
  const modules = Object.entries(wasm).map(([name, bytes]) => [
    name,
    new WebAssembly.Module(Buffer.from(bytes, "base64")),
  ]);
  const load: LoadGame = runInThisContext(code, { filename: "tickreel-build.js" });
  const game = call(() => load(Object.fromEntries(modules)), deadlineMs);
  const open = (start: () => Simulation): Simulation => withDeadline(call(start, deadlineMs), deadlineMs);
  return {
    describe: () => call(() => game.describe(), deadlineMs),
    create: (seed) => open(() => game.create(seed)),
    restore: (snapshot) => open(() => game.restore(snapshot)),
    traceSetup: (seed) => call(() => game.traceSetup(seed), deadlineMs),
  };
}
