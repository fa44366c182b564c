import type { Key } from "../../client/mount/messages.ts";

/** Whether the key is for the browser: a shortcut, or a move of the focus. */
export function isBrowserKey({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey || key === "Tab";
}

/** The key of this event, unless the browser or the focused control has a use for it. */
export function freeKey(event: KeyboardEvent): Key | undefined {
  const { key, code, keyCode, repeat, shiftKey, target } = event;
  const type = event.type === "keyup" ? "keyup" : "keydown";
  const within = (selector: string): boolean =>
    target instanceof Element && target.closest(selector) !== null;
  // Not even a release passes from a field: it may be the owner's token that is being typed.
  if (within("input:not([type=range]), textarea, select, dialog")) return undefined;
  const taken =
    isBrowserKey(event) ||
    // It may be the first half of Shift+Tab.
    key === "Shift" ||
    (key.startsWith("Arrow") && within("[role=tab]")) ||
    ((key === " " || key === "Enter") && within("button, a, summary"));
  // Any other release passes, or a key that was held as the focus moved would stay down.
  return taken && type === "keydown" ? undefined : { type, key, code, keyCode, repeat, shiftKey };
}
