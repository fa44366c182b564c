import type { Key } from "../../client/mount/messages.ts";
import { freeKey } from "../stage/keys.ts";
import { nextMark } from "./marks.ts";
import type { ReplayState } from "./replay-state.ts";

const STRIDE_SECONDS = 1;

/** Runs a key's action in the viewer, and says whether it has one. */
export function pressKey({ key, shiftKey }: Key, { player, marks }: ReplayState): boolean {
  const { tick } = player.shown.value;
  const stride = shiftKey ? Math.ceil(STRIDE_SECONDS * player.tickRate) : 1;
  const actions: Record<string, () => void> = {
    " ": () => player.toggle(),
    ArrowLeft: () => player.step(-stride),
    ArrowRight: () => player.step(stride),
    Home: () => player.visit(player.range.fromTick),
    End: () => player.visit(player.range.toTick),
    "[": () => player.visit(nextMark(marks.value, tick, -1)?.tick ?? tick),
    "]": () => player.visit(nextMark(marks.value, tick, 1)?.tick ?? tick),
  };
  actions[key]?.();
  return key in actions;
}

/** Moves the focus to the timeline, where every key is the viewer's. */
export function focusTimeline(): void {
  document.querySelector<HTMLElement>(".track input")?.focus({ preventScroll: true });
}

/**
 * Handles the viewer's keys until the result is called. A field hands them back once it has done its job: a menu
 * after a choice, and text after Enter or Escape.
 */
export function listenToKeys(state: ReplayState): () => void {
  const stopped = new AbortController();
  const { signal } = stopped;
  /** The keys are moving through a closed menu, and each move counts as a choice. */
  let browsing = false;
  const isField = (target: unknown, selector: string): boolean =>
    target instanceof Element && target.matches(selector) && !target.closest("dialog");
  const onKey = (event: KeyboardEvent): void => {
    const { key, target } = event;
    const inMenu = isField(target, "select");
    browsing = inMenu && !event.altKey && key !== " " && key !== "Enter";
    const done = key === "Escape" || (key === "Enter" && !event.isComposing);
    if (isField(target, "input") ? done : inMenu && key === "Escape") focusTimeline();
    const free = freeKey(event);
    if (free && pressKey(free, state)) event.preventDefault();
  };
  addEventListener("keydown", onKey, { signal });
  addEventListener(
    "keyup",
    () => {
      browsing = false;
    },
    { signal },
  );
  addEventListener("change", ({ target }) => !browsing && isField(target, "select") && focusTimeline(), {
    signal,
  });
  return () => stopped.abort();
}
