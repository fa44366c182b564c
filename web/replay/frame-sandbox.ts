import { TickreelError } from "../../room/errors.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { type Port, type PortReply, portSandbox } from "../../room/sandbox/port.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { Answer, Call, GameFiles } from "../game-worker/messages.ts";

/** How long a call may take. A build stops its own endless loops sooner, except in wasm or a regular expression. */
const DEADLINE_MS = 30_000;

/** A frame that starts the worker, which inherits its opaque origin and its ban on the network. */
const DOCUMENT = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:">
<script>
  onmessage = ({ source, data: { script, files }, ports }) => {
    if (source !== parent) return;
    self.worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    self.worker.postMessage(files, ports);
  };
</script>`;

/** Runs a build in this browser, out of reach of the page and the network, until `signal` aborts. */
export function frameSandbox(
  { info, code, wasm, predictor }: Build,
  signal: AbortSignal,
  deadlineMs = DEADLINE_MS,
): Sandbox {
  const script = GAME_WORKER_SCRIPT;
  signal.throwIfAborted();
  const { port1: ours, port2: theirs } = new MessageChannel();
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, srcdoc: DOCUMENT });
  frame.setAttribute("sandbox", "allow-scripts");
  const files: GameFiles = { code, wasm, predictor };
  frame.addEventListener("load", () => frame.contentWindow?.postMessage({ script, files }, "*", [theirs]), {
    once: true,
  });
  document.documentElement.append(frame);

  const waiting = new Map<number, { resolve(reply: PortReply): void; reject(reason: unknown): void }>();
  let calls = 0;
  let stopped: unknown;
  const stop = (reason: unknown): void => {
    stopped ??= reason;
    frame.remove();
    for (const { reject } of waiting.values()) reject(stopped);
  };
  signal.addEventListener("abort", () => stop(signal.reason));
  ours.onmessage = ({ data: { id, reply } }: MessageEvent<Answer>) => waiting.get(id)?.resolve(reply);

  const port: Port = async (request) => {
    if (stopped) throw stopped;
    const id = calls++;
    const message = `the game's code has not answered for ${deadlineMs / 1000} s; most likely it is in an endless loop`;
    const deadline = setTimeout(() => stop(new TickreelError("game-stuck", message)), deadlineMs);
    try {
      return await new Promise<PortReply>((resolve, reject) => {
        waiting.set(id, { resolve, reject });
        ours.postMessage({ id, request } satisfies Call);
      });
    } finally {
      clearTimeout(deadline);
      waiting.delete(id);
    }
  };
  return portSandbox(port, info);
}
