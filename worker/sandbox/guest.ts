import { RpcTarget, WorkerEntrypoint } from "cloudflare:workers";
import type { PredictorFactory } from "../../room/abi/predictor.ts";
import type { LoadedGame } from "../../room/abi/simulation.ts";
import type { Port, PortRequest } from "../../room/sandbox/port.ts";
import { serveGame } from "../../room/sandbox/serve-game.ts";
import { decodeMessage, encodeMessage } from "../../room/sandbox/wire.ts";
import { serveInTurns } from "./serve-in-turns.ts";

/* The script that runs beside a build, inside its sandbox. `npm run build` bundles it as text. */

/** A simulation unused for this long has most likely lost its room or its job. If not, they restore it. */
const IDLE_MS = 5 * 60_000;

/** The entrypoint of a Worker that serves one build. */
export function guest(load: () => LoadedGame, predictors?: PredictorFactory): unknown {
  const serve = serveGame(load, { idleMs: IDLE_MS, predictors });

  class PortStub extends RpcTarget {
    readonly #port: Port;

    constructor(port: Port) {
      super();
      this.#port = port;
    }

    call(request: PortRequest): ReturnType<Port> {
      return this.#port(request);
    }
  }

  return class extends WorkerEntrypoint {
    /** For the platform. Calls on what this returns are one invocation, and are not billed one by one. */
    open(purpose: "room" | "job"): PortStub {
      return new PortStub(purpose === "job" ? serveInTurns(serve) : serve);
    }

    /** For the CLI, which is in another process. */
    override async fetch(request: Request): Promise<Response> {
      // Only the CLI that started this runtime writes these.
      const message = decodeMessage(await request.arrayBuffer()) as PortRequest;
      return new Response(encodeMessage(serve(message)));
    }
  };
}
