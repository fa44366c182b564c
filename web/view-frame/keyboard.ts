import type { FromView, Key } from "../../client/mount/messages.ts";
import { freeKey, isBrowserKey, isTyping, toKey } from "../stage/keys.ts";

/** The keys of a view's frame. Each passes through the view's element, so a view may listen there or on the window. */
export class Keyboard {
  readonly #element: HTMLElement;
  readonly #playing: boolean;
  readonly #post: (message: FromView) => void;
  /** The keys that the view has seen go down and not up, by code. */
  readonly #held = new Map<string, Key>();
  #isRehearsing = false;

  constructor(element: HTMLElement, playing: boolean, post: (message: FromView) => void) {
    this.#element = element;
    this.#playing = playing;
    this.#post = post;
    addEventListener("focus", () => document.activeElement === document.body && element.focus());
    for (const type of ["keydown", "keyup"] as const) {
      addEventListener(type, (event) => this.#onKey(event), { capture: true });
    }
    // A key that is released after this never says so, and the game would keep its direction.
    addEventListener("blur", () => this.#release([...this.#held.values()]));
  }

  /** Makes a key from the page happen on the view's element. */
  press(key: Key): void {
    this.#element.dispatchEvent(new KeyboardEvent(key.type, { ...key, bubbles: true, cancelable: true }));
  }

  /** Whether the view is being shown keys that the player is not pressing, so that its inputs must be dropped. */
  get isRehearsing(): boolean {
    return this.#isRehearsing;
  }

  /**
   * Lets go of keys that went down in an earlier view. This one must first see them go down, for a whole frame,
   * since many views send an input only when their own idea of the keys changes.
   */
  releaseStuck(keys: Key[]): void {
    const stuck = keys.filter(({ code }) => !this.#held.has(code));
    if (stuck.length === 0) return;
    this.#isRehearsing = true;
    for (const key of stuck) this.press(key);
    requestAnimationFrame(() => {
      this.#isRehearsing = false;
      this.#release(stuck);
    });
  }

  #release(keys: Key[]): void {
    for (const key of keys) this.press({ ...key, type: "keyup" });
  }

  #track(event: KeyboardEvent): void {
    const count = this.#held.size;
    if (event.type === "keyup") this.#held.delete(event.code);
    else if (!isBrowserKey(event) && !isTyping(event))
      this.#held.set(event.code, { ...toKey(event), repeat: false });
    if (this.#held.size !== count) this.#post({ type: "held", keys: [...this.#held.values()] });
  }

  #onKey(event: KeyboardEvent): void {
    this.#track(event);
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
