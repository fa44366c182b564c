import { getMimeType } from "hono/utils/mime";
import { Animation } from "../../client/animation.ts";
import type { FromView, Start, ToView } from "../../client/mount/messages.ts";
import type { View } from "../../client/view/view.ts";
import { TickreelError } from "../../room/errors.ts";
import { isColorless, keepFitted } from "./fit.ts";
import { genericView } from "./generic-view.tsx";
import { hearKeys, press } from "./keyboard.ts";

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
  // biome-ignore lint/security/noGlobalEval: running the view's code is what this frame is for.
  const loaded: View = globalThis.eval(view);
  if (typeof loaded === "function") return loaded;
  throw new TickreelError("invalid-game", "view.ts must end with `export default defineView(…)`");
}

async function run(element: HTMLElement, start: Start, port: MessagePort): Promise<void> {
  const post = (message: FromView): void => port.postMessage(message);
  let reported: string | undefined;
  const report = (thrown: unknown): void => {
    // A view that throws in `draw` does so every frame.
    if (String(thrown) !== reported) post({ type: "error", message: String(thrown) });
    reported = String(thrown);
  };
  addEventListener("error", ({ error }) => error && report(error));
  addEventListener("unhandledrejection", ({ reason }) => {
    // Browsers refuse sound until the player has touched something, which is no fault of the view's.
    if (reason?.name !== "NotAllowedError") report(reason);
  });

  hearKeys(element, post);
  addEventListener("pointerdown", ({ isTrusted }) => isTrusted && post({ type: "touch" }), { capture: true });
  addEventListener(
    "dragenter",
    ({ dataTransfer }) => dataTransfer?.types.includes("Files") && post({ type: "drag" }),
  );

  const animation = new Animation(start.description, post);
  port.onmessage = ({ data }: MessageEvent<ToView>) => {
    if (data.type === "frame") animation.receive(data.frame, data.glideMs);
    else press(element, data.key);
  };

  document.documentElement.classList.toggle("themed", start.view !== null && isColorless(start.view));
  const drawing = await viewOf(start)(element, {
    me: start.me,
    send: (input) => void (start.playing && post({ type: "input", input })),
    asset: assetUrls(start.assets),
  });
  if (typeof drawing?.draw !== "function") {
    throw new TickreelError(
      "invalid-game",
      "the function given to defineView must return `{ draw(world) { … } }`",
    );
  }
  addEventListener("pagehide", () => drawing.dispose?.());
  animation.start(drawing);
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
