import {
  type FromView,
  fromViewSchema,
  type Key,
  type ToView,
  type ViewStart,
  type ViewStatus,
} from "./messages.ts";

/** Without `allow-same-origin`, the frame has an opaque origin: the page and its token are out of reach. */
const PERMISSIONS = "allow-scripts allow-forms allow-pointer-lock";

/** `web/view-frame/main.ts`, which the package's build bundles and writes in as a string. */
declare const VIEW_FRAME_SCRIPT: string;

const MARKUP = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Game</title>
<style>
  html, body { height: 100%; margin: 0; overflow: hidden; font-family: system-ui, sans-serif }
  #view { position: relative; width: 100%; height: 100%; overflow: auto; outline: none }
  :where(#view canvas) { display: block; touch-action: none }
  :where(html:not(.fitted) #view canvas) { max-width: 100% }
  :where(#view) { touch-action: none; -webkit-tap-highlight-color: transparent }
  :where(.scrolls #view) { touch-action: manipulation }
  .fitted #view { overflow: clip }
  :where(.matted, .themed) { color-scheme: light dark; background: light-dark(#f6f5f2, #131315) }
  :where(.matted canvas) { background: white }
  :where(.themed #view) { box-sizing: border-box; padding: 16px }
</style>
<div id="view" tabindex="-1"></div>`;

/** A view's sandboxed frame, from the page's side. */
export interface ViewFrame {
  focus(): void;
  press(key: Key): void;
  setStatus(status: ViewStatus): void;
  close(): void;
}

/** Runs a view in a sandboxed frame inside `parent`, and keeps it supplied from `source`, until that is told to stop. */
export function openViewFrame(
  parent: HTMLElement,
  start: ViewStart,
  source: (post: (message: ToView) => void) => () => void,
  onMessage: (message: FromView) => void,
): ViewFrame {
  const { port1: port, port2: theirs } = new MessageChannel();
  const post = (message: ToView): void => port.postMessage(message);
  const schema = fromViewSchema();
  port.onmessage = ({ data }) => {
    const message = schema.safeParse(data).data;
    if (message) onMessage(message);
  };

  const frame = document.createElement("iframe");
  frame.title = start.description.name;
  frame.setAttribute("sandbox", PERMISSIONS);
  frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0";
  frame.allow = "autoplay; fullscreen; gamepad";
  frame.srcdoc = `${MARKUP}<script>${VIEW_FRAME_SCRIPT}</script>`;
  frame.addEventListener("load", () => frame.contentWindow?.postMessage(start, "*", [theirs]), {
    once: true,
  });
  parent.append(frame);
  // The port holds these until the frame listens.
  const unwatch = source(post);

  return {
    focus: () => frame.contentWindow?.focus(),
    press: (key) => post({ type: "key", key }),
    setStatus: (status) => post({ type: "status", status }),
    close() {
      unwatch();
      port.close();
      frame.remove();
    },
  };
}
