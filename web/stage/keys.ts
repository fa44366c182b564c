import type { Key } from "./messages.ts";

const NOT_FOR_PLAY = ["Tab", "Control", "Meta", "Alt", "Shift"];

/** The key of this event, unless the browser or the focused control has a use for it. */
export function freeKey(event: KeyboardEvent): Key | undefined {
  const { key, code, keyCode, repeat, shiftKey, target } = event;
  const type = event.type === "keyup" ? "keyup" : "keydown";
  const within = (selector: string): boolean =>
    target instanceof Element && target.closest(selector) !== null;
  const taken =
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    NOT_FOR_PLAY.includes(key) ||
    within("input, textarea, select, dialog") ||
    (key.startsWith("Arrow") && within("[role=tab]")) ||
    ((key === " " || key === "Enter") && within("button, a, summary"));
  // A release always passes, or a key that was held as the focus moved would stay down.
  return taken && type === "keydown" ? undefined : { type, key, code, keyCode, repeat, shiftKey };
}
