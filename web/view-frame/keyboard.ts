import type { FromView, Key } from "../../client/mount/messages.ts";
import { freeKey, isBrowserKey } from "../stage/keys.ts";

/** Makes a key from the page happen on the view's element. */
export function press(element: HTMLElement, key: Key): void {
  element.dispatchEvent(new KeyboardEvent(key.type, { ...key, bubbles: true, cancelable: true }));
}

/** Tells the page of the frame's keys, and leads each through `element`, so a view may listen there or on the window. */
export function hearKeys(element: HTMLElement, post: (message: FromView) => void): void {
  addEventListener("focus", () => document.activeElement === document.body && element.focus());
  const hear = (event: KeyboardEvent): void => {
    if (!event.isTrusted) return;
    if (event.type === "keydown" && !isBrowserKey(event)) {
      post({ type: "touch" });
      const key = freeKey(event);
      if (key) post({ type: "key", key });
    }
    // The body has the focus while that moves into the frame, and after a view removes the control that had it.
    if (event.target !== document.body) return;
    event.stopImmediatePropagation();
    if (!element.dispatchEvent(new KeyboardEvent(event.type, event))) event.preventDefault();
  };
  addEventListener("keydown", hear, { capture: true });
  addEventListener("keyup", hear, { capture: true });
}
