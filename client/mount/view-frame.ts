import type { Scene } from "../scene.ts";
import { type FromView, fromViewSchema, type Key, type Start, type ToView } from "./messages.ts";

/** Without `allow-same-origin`, the frame has an opaque origin: the page and its token are out of reach. */
const PERMISSIONS = "allow-scripts allow-forms allow-pointer-lock";

const DOCUMENT = `<!doctype html>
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
<div id="view" tabindex="-1"></div>
<script>${VIEW_FRAME_SCRIPT}</script>`;

export interface ViewFrame {
  focus(): void;
  press(key: Key): void;
  close(): void;
}

/** Runs a view in a sandboxed frame inside `parent`, and keeps it supplied with the scene. */
export function openViewFrame(
  parent: HTMLElement,
  start: Start,
  scene: Scene,
  hear: (message: FromView) => void,
): ViewFrame {
  const { port1: port, port2: theirs } = new MessageChannel();
  const post = (message: ToView): void => port.postMessage(message);
  port.onmessage = ({ data }) => {
    const message = fromViewSchema.safeParse(data).data;
    if (message) hear(message);
  };

  const frame = document.createElement("iframe");
  frame.title = start.description.name;
  frame.setAttribute("sandbox", PERMISSIONS);
  frame.allow = "autoplay; fullscreen; gamepad";
  frame.srcdoc = DOCUMENT;
  frame.addEventListener("load", () => frame.contentWindow?.postMessage(start, "*", [theirs]), {
    once: true,
  });
  parent.append(frame);
  // The port holds these until the frame listens.
  const unwatch = scene.feed((shown, glideMs) => post({ type: "frame", frame: shown, glideMs }));

  return {
    focus: () => frame.contentWindow?.focus(),
    press: (key) => post({ type: "key", key }),
    close() {
      unwatch();
      port.close();
      frame.remove();
    },
  };
}
