import { Console } from "node:console";
import { url as inspectorUrl } from "node:inspector";
import { createContext, runInThisContext, Script } from "node:vm";
import type { LoadPredictor, Predictor, PredictorOptions } from "../../room/abi/predictor.ts";
import type { LoadedGame, LoadGame, Simulation } from "../../room/abi/simulation.ts";
import { unpinMethods } from "../../room/engine/pinned/methods.ts";
import { TickreelError } from "../../room/errors.ts";
import { withLatestAbi } from "../../room/sandbox/abi-1.ts";
import { type Build, shippedPredictor } from "../../room/sandbox/build.ts";
import { errorFromBuild } from "../../room/sandbox/build-error.ts";
import { CALL_DEADLINE_MS, pastDeadline } from "./deadline.ts";
import { BUILD_SCRIPT } from "./stray-promises.ts";

/** Only a script can be given a timeout, so calls pass through this one. */
const trampoline = new Script("work()");
const context = createContext({ work: undefined });

type Call = <T>(work: () => T, timed?: boolean) => T;

/** Makes one game's calls. A call that is cut short leaves the engine half way, so that game gets no more. */
export function caller(deadlineMs = CALL_DEADLINE_MS): Call {
  let stuck = false;
  return (work, timed = true) => {
    if (stuck) throw pastDeadline(deadlineMs);
    context.work = work;
    try {
      // Someone with a debugger open may stop at a breakpoint for as long as they like.
      const timeout = !timed || inspectorUrl() || deadlineMs === Infinity ? undefined : deadlineMs;
      return trampoline.runInContext(context, { timeout, displayErrors: false });
    } catch (thrown) {
      stuck = Object(thrown).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      if (!stuck) throw errorFromBuild(thrown);
      unpinMethods();
      throw pastDeadline(deadlineMs);
    } finally {
      context.work = undefined;
    }
  };
}

function withDeadline(simulation: Simulation, call: Call): Simulation {
  return {
    play: (turn) => call(() => simulation.play(turn)),
    run: (script) => call(() => simulation.run(script)),
    trace: (cues, options) => call(() => simulation.trace(cues, options)),
    snapshot: () => call(() => simulation.snapshot()),
    keyframe: () => call(() => simulation.keyframe()),
    visibleTo: (viewers) => call(() => simulation.visibleTo(viewers)),
    // These run none of the game's code, and a deadline costs a thread for each call.
    checksum: () => call(() => simulation.checksum(), false),
    collect: (collection) => call(() => simulation.collect(collection), false),
    columns: (last) => call(() => simulation.columns(last), false),
    get world() {
      return simulation.world;
    },
  };
}

/** Compiles a build's modules, which are in base64. */
export function compileModules(wasm: Build["wasm"]): Record<string, WebAssembly.Module> {
  return Object.fromEntries(
    Object.entries(wasm).map(([name, bytes]) => [name, new WebAssembly.Module(Buffer.from(bytes, "base64"))]),
  );
}

/** The value of an expression that the bundler wrote. */
export function evaluate<T>(code: string): T {
  const withConsole = runInThisContext(`(console) => (${code})`, { filename: BUILD_SCRIPT });
  // What a game prints must not mix with a command's `--json`.
  return withConsole(new Console(process.stderr));
}

/** Runs a build's predictor in this process, as `loadInNode` runs its game, from only what a client gets. */
export function loadPredictorInNode(
  build: Pick<Build, "predictor" | "wasm">,
  options: PredictorOptions,
): Predictor {
  const shipped = shippedPredictor(build);
  if (!shipped)
    throw new TickreelError(
      "invalid-build",
      "the build has no predictor, since its game does not declare predict",
    );
  return evaluate<LoadPredictor>(shipped.code)(compileModules(shipped.wasm), options);
}

/** Runs a build in this process, with all of its rights. It is only for one that was built from the author's own folder. */
export function loadInNode(
  { code, wasm }: Pick<Build, "code" | "wasm">,
  deadlineMs = CALL_DEADLINE_MS,
): LoadedGame {
  const modules = compileModules(wasm);
  const load = evaluate<LoadGame>(code);
  const call = caller(deadlineMs);
  const game = withLatestAbi(call(() => load(modules)));
  const open = (start: () => Simulation): Simulation => withDeadline(call(start), call);
  return {
    abi: game.abi,
    describe: () => call(() => game.describe()),
    create: (seed) => open(() => game.create(seed)),
    restore: (snapshot) => open(() => game.restore(snapshot)),
    traceSetup: (seed) => call(() => game.traceSetup(seed)),
  };
}
