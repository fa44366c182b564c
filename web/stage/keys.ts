import type { Key } from "../../client/mount/messages.ts";

function isWithin({ target }: KeyboardEvent, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Whether the key is for the browser: a shortcut, or a move of the focus. */
export function isBrowserKey({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey || key === "Tab";
}

/** Whether the key is for a field or a dialog. */
export function isTyping(event: KeyboardEvent): boolean {
  return isWithin(event, "input:not([type=range]), textarea, select, dialog");
}

export function toKey({ type, key, code, keyCode, repeat, shiftKey }: KeyboardEvent): Key {
  return { type: type === "keyup" ? "keyup" : "keydown", key, code, keyCode, repeat, shiftKey };
}

/** The key of this event, unless the browser or the focused control has a use for it. */
export function freeKey(event: KeyboardEvent): Key | undefined {
  const { type, key } = event;
  // Not even a release passes from a field: it may be the owner's token that is being typed.
  if (isTyping(event)) return undefined;
  const taken =
    isBrowserKey(event) ||
    // It may be the first half of Shift+Tab.
    key === "Shift" ||
    (key.startsWith("Arrow") && isWithin(event, "[role=tab]")) ||
    ((key === " " || key === "Enter") && isWithin(event, "button, a, summary"));
  // Any other release passes, or a key that was held as the focus moved would stay down.
  return taken && type === "keydown" ? undefined : toKey(event);
}
