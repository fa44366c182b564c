import type { FromView, Key } from "../../client/mount/messages.ts";
import { freeKey, isBrowserKey, isTyping, toKey } from "../stage/keys.ts";

/** The keys of a view's frame. Each passes through the view's element, so a view may listen there or on the window. */
export class Keyboard {
  readonly #element: HTMLElement;
  readonly #playing: boolean;
  readonly #post: (message: FromView) => void;
  /** The keys that the view has seen go down and not up, by code. */
  readonly #held = new Map<string, Key>();

  constructor(element: HTMLElement, playing: boolean, post: (message: FromView) => void) {
    this.#element = element;
    this.#playing = playing;
    this.#post = post;
    addEventListener("focus", () => document.activeElement === document.body && element.focus());
    for (const type of ["keydown", "keyup"] as const) {
      addEventListener(type, (event) => this.#onKey(event), { capture: true });
    }
    // After any of these, a key's release would never reach this view, and the game would keep its direction.
    for (const type of ["blur", "beforeunload", "pagehide"]) addEventListener(type, () => this.#releaseAll());
  }

  /** Makes a key from the page happen on the view's element. */
  press(key: Key): void {
    this.#element.dispatchEvent(new KeyboardEvent(key.type, { ...key, bubbles: true, cancelable: true }));
  }

  #releaseAll(): void {
    for (const key of [...this.#held.values()]) this.press({ ...key, type: "keyup", repeat: false });
  }

  #onKey(event: KeyboardEvent): void {
    if (event.type === "keydown") this.#held.set(event.code, toKey(event));
    else this.#held.delete(event.code);
    if (!event.isTrusted) return;
    // Where nobody plays, Space is the page's. It must not press a button of the game's that has the focus.
    const isPageKey = !this.#playing && event.key === " " && !isTyping(event);
    if (event.type === "keydown" && !isBrowserKey(event)) {
      this.#post({ type: "touch" });
      const key = isPageKey ? toKey(event) : freeKey(event);
      if (key) this.#post({ type: "key", key });
    }
    if (isPageKey) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.target === document.body) {
      // The body has the focus while that moves into the frame, and after a view removes the control that had it.
      event.stopImmediatePropagation();
      if (!this.#element.dispatchEvent(new KeyboardEvent(event.type, event))) event.preventDefault();
    }
  }
}
