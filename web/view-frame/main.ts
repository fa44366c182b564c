import { getMimeType } from "hono/utils/mime";
import { animate, toViewEvent } from "../../client/animation.ts";
import type { FromView, ToView, ViewStart, ViewStatus } from "../../client/mount/messages.ts";
import type { View } from "../../client/view/view.ts";
import { describeViewError } from "../../client/view/view-error.ts";
import { worldOf } from "../../client/view/world.ts";
import type { DebugInfo } from "../../room/engine/pinned/linkage.ts";
import { TickreelError } from "../../room/errors.ts";
import { keepFitted } from "./fit.ts";
import { genericView } from "./generic-view.tsx";
import { Keyboard } from "./keyboard.ts";
import { Pictures } from "./pictures.ts";

/* The script of a view's sandboxed frame. */

function assetUrls(assets: ViewStart["assets"]): (path: string) => string {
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

function viewOf({ view, description, playing }: ViewStart): View & { debugInfo?: DebugInfo } {
  if (view === null) return genericView(description, playing);
  // Engines give an eval's calls a script name in a stack only if it has one.
  // biome-ignore lint/security/noGlobalEval: running the view's code is what this frame is for.
  const loaded: View = globalThis.eval(`${view}\n//# sourceURL=view.js`);
  if (typeof loaded === "function") return loaded;
  throw new TickreelError("invalid-game", "view.ts must end with `export default defineView(…)`");
}

/** Calls `onError` with whatever the view throws. */
function watchErrors(onError: (thrown: unknown) => void): void {
  let last: string | undefined;
  const report = (thrown: unknown): void => {
    // A view that throws in `draw` does so every frame.
    if (String(thrown) !== last) onError(thrown);
    last = String(thrown);
  };
  addEventListener("error", ({ error }) => error && report(error));
  addEventListener("unhandledrejection", ({ reason }) => {
    // Browsers refuse sound until the player has touched something, which is no fault of the view's.
    if (reason?.name !== "NotAllowedError") report(reason);
  });
}

async function run(element: HTMLElement, start: ViewStart, port: MessagePort): Promise<void> {
  const post = (message: FromView): void => port.postMessage(message);
  const pictures = new Pictures(start, post);
  let status: ViewStatus = { ended: null, asleep: false };
  let view: ReturnType<typeof viewOf> | undefined;
  watchErrors((thrown) => post({ type: "error", tick: pictures.tick, ...describeViewError(thrown, view) }));
  const keyboard = new Keyboard(element, start.playing, post);
  addEventListener("pointerdown", ({ isTrusted }) => isTrusted && post({ type: "touch" }), { capture: true });
  addEventListener(
    "dragenter",
    ({ dataTransfer }) => dataTransfer?.types.includes("Files") && post({ type: "drag" }),
  );
  port.onmessage = ({ data }: MessageEvent<ToView>) => {
    if (data.type === "key") keyboard.press(data.key);
    else if (data.type === "status") status = data.status;
    else pictures.receive(data);
  };

  view = viewOf(start);
  const drawing = await view(element, {
    me: start.me,
    send: (input, options) =>
      void (
        start.playing &&
        !keyboard.isRehearsing &&
        post({ type: "input", held: options?.held === true, ...pictures.aim(input) })
      ),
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
  animate({
    pictureAt: (nowMs) => pictures.at(nowMs),
    onTiming: (timing) => post({ type: "timing", ...timing }),
    draw(picture) {
      if (!hasDrawn) {
        post({ type: "drawn", drawsEnding: drawing.drawsEnding === true });
        keyboard.releaseStuck(start.stuckKeys ?? []);
      }
      hasDrawn = true;
      const world = worldOf(picture, start.description.tickRate);
      drawing.draw(world, { events: picture.events.map(toViewEvent), ...status });
    },
  });
  keepFitted(element);
}

const begun = new AbortController();
addEventListener(
  "message",
  ({ source, data, ports: [port] }: MessageEvent<ViewStart>) => {
    const element = document.getElementById("view");
    if (source !== parent || !port || !element) return;
    begun.abort();
    run(element, data, port).catch(reportError);
  },
  { signal: begun.signal },
);
