import { getMimeType } from "hono/utils/mime";
import { Animation } from "../../client/animation.ts";
import type { FromView, Start, ToView } from "../../client/mount/messages.ts";
import { toViewError } from "../../client/reports.ts";
import { SmoothedWorld } from "../../client/smoothing.ts";
import type { View } from "../../client/view/view.ts";
import { TickreelError } from "../../room/errors.ts";
import type { Ending } from "../../room/protocol/socket.ts";
import { keepFitted } from "./fit.ts";
import { genericView } from "./generic-view.tsx";
import { Keyboard } from "./keyboard.ts";

/* The script of a view's sandboxed frame. */

function assetUrls(assets: Start["assets"]): (path: string) => string {
  const urls = new Map(
    Object.entries(assets).map(([path, base64]) => {
      const type = getMimeType(path)?.replaceAll(" ", "") ?? "application/octet-stream";
      return [path, `data:${type};base64,${base64}`];
    }),
  );
  return (path) => {
    const url = urls.get(path.replace(/^\.?\//, ""));
    if (url) return url;
    const known = urls.size > 0 ? `it has ${[...urls.keys()].join(", ")}` : "it is empty";
    throw new TickreelError("not-found", `there is no "${path}" in the game's assets folder; ${known}`);
  };
}

function viewOf({ view, description, playing }: Start): View {
  if (view === null) return genericView(description, playing);
  // The name makes a stack point into the build's view, by line and column.
  // biome-ignore lint/security/noGlobalEval: running the view's code is what this frame is for.
  const loaded: View = globalThis.eval(`${view}\n//# sourceURL=view.js`);
  if (typeof loaded === "function") return loaded;
  throw new TickreelError("invalid-game", "view.ts must end with `export default defineView(…)`");
}

/** Tells the page of whatever the view throws, with the tick that `tickOf` gives. */
function watchErrors(post: (message: FromView) => void, tickOf: () => number): void {
  let last: string | undefined;
  const report = (thrown: unknown): void => {
    const error = toViewError(thrown);
    // A view that throws in `draw` does so every frame.
    if (error.message !== last) post({ type: "error", tick: tickOf(), ...error });
    last = error.message;
  };
  addEventListener("error", ({ error }) => error && report(error));
  addEventListener("unhandledrejection", ({ reason }) => {
    // Browsers refuse sound until the player has touched something, which is no fault of the view's.
    if (reason?.name !== "NotAllowedError") report(reason);
  });
}

async function run(element: HTMLElement, start: Start, port: MessagePort): Promise<void> {
  const post = (message: FromView): void => port.postMessage(message);
  const world = new SmoothedWorld(start.description);
  const animation = new Animation({
    worldAt: (nowMs) => world.at(nowMs),
    onTiming: (timing) => post({ type: "timing", ...timing }),
  });
  let tick = 0;
  let ended: Ending | null = null;
  watchErrors(post, () => tick);
  const keyboard = new Keyboard(element, start.playing, post);
  addEventListener("pointerdown", ({ isTrusted }) => isTrusted && post({ type: "touch" }), { capture: true });
  addEventListener(
    "dragenter",
    ({ dataTransfer }) => dataTransfer?.types.includes("Files") && post({ type: "drag" }),
  );
  port.onmessage = ({ data }: MessageEvent<ToView>) => {
    if (data.type === "key") keyboard.press(data.key);
    else if (data.type === "ended") ended = data.ended;
    else {
      tick = data.frame.tick;
      world.apply(data.frame, performance.now(), data.glideMs);
      animation.receive(data.frame);
    }
  };

  const drawing = await viewOf(start)(element, {
    me: start.me,
    send: (input, options) =>
      void (start.playing && post({ type: "input", input, held: options?.held === true })),
    rematch: () => void (start.playing && post({ type: "rematch" })),
    asset: assetUrls(start.assets),
  });
  if (typeof drawing?.draw !== "function") {
    throw new TickreelError(
      "invalid-game",
      "the function given to defineView must return `{ draw(world) { … } }`",
    );
  }
  addEventListener("pagehide", () => drawing.dispose?.());
  let hasDrawn = false;
  animation.start((shown, events) => {
    if (!hasDrawn) post({ type: "drawn", drawsEnding: drawing.drawsEnding === true });
    hasDrawn = true;
    drawing.draw(shown, { events, ended });
  });
  keepFitted(element);
}

const begun = new AbortController();
addEventListener(
  "message",
  ({ source, data, ports: [port] }: MessageEvent<Start>) => {
    const element = document.getElementById("view");
    if (source !== parent || !port || !element) return;
    begun.abort();
    run(element, data, port).catch(reportError);
  },
  { signal: begun.signal },
);
