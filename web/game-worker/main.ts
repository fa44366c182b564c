import { fromBase64 } from "@exodus/bytes/base64.js";
import type { LoadedGame, LoadGame } from "../../room/abi/simulation.ts";
import { predictorsOf } from "../../room/picture/load-predictor.ts";
import { serveGame } from "../../room/sandbox/serve-game.ts";
import type { Answer, Call, GameFiles } from "./messages.ts";

/* The script of the worker that runs a build, inside a sandboxed frame. */

function load({ code, wasm }: GameFiles): LoadedGame {
  const modules = Object.entries(wasm).map(([name, text]) => [
    name,
    new WebAssembly.Module(fromBase64(text, { padding: true })),
  ]);
  // biome-ignore lint/security/noGlobalEval: running the build's code is what this worker is for.
  const loadGame: LoadGame = globalThis.eval(code);
  return loadGame(Object.fromEntries(modules));
}

addEventListener(
  "message",
  ({ data: files, ports: [port] }: MessageEvent<GameFiles>) => {
    if (!port) return;
    const { predictor, wasm } = files;
    const serve = serveGame(() => load(files), {
      predictors: predictor && predictorsOf({ ...predictor, wasm }),
    });
    port.onmessage = ({ data: { id, request } }: MessageEvent<Call>) =>
      port.postMessage({ id, reply: serve(request) } satisfies Answer);
  },
  { once: true },
);
