import type { ViewContextOf } from "tickreel/view";
import type game from "./game.ts";

const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  KeyA: [-1, 0],
  KeyD: [1, 0],
  KeyW: [0, -1],
  KeyS: [0, 1],
};

/** How far a finger moves, in pixels, for full speed. */
const STICK_REACH = 40;

/** Keys, or a drag, steer. Space, a tap or a second finger dashes. Gives the function that stops listening. */
export function listen(element: HTMLElement, send: ViewContextOf<typeof game>["send"]): () => void {
  const stop = new AbortController();
  const options = { signal: stop.signal };
  const held = new Set<string>();
  let stick: { id: number; x: number; y: number; moved: boolean } | undefined;

  // Quarter steps keep a wandering finger from sending an input for every pixel.
  const step = (amount: number): number => Math.round(Math.max(-1, Math.min(1, amount)) * 4) / 4 || 0;
  const steer = (x: number, y: number): void =>
    send({ type: "steer", x: step(x), y: step(y) }, { held: true });
  const steerByKeys = (): void => {
    const sum = (axis: 0 | 1): number =>
      [...held].reduce((total, key) => total + (DIRECTIONS[key]?.[axis] ?? 0), 0);
    steer(sum(0), sum(1));
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.code !== "Space" && !DIRECTIONS[event.code]) return;
    event.preventDefault();
    if (event.code === "Space" && !event.repeat) send({ type: "dash" });
    held.add(event.code);
    steerByKeys();
  };
  const onKeyUp = (event: KeyboardEvent): void => {
    if (held.delete(event.code)) steerByKeys();
  };
  const onBlur = (): void => {
    held.clear();
    steer(0, 0);
  };
  const onPointerDown = (event: PointerEvent): void => {
    if (stick) send({ type: "dash" });
    stick ??= { id: event.pointerId, x: event.clientX, y: event.clientY, moved: false };
    element.setPointerCapture(event.pointerId);
  };
  const onPointerMove = (event: PointerEvent): void => {
    if (stick?.id !== event.pointerId) return;
    const [x, y] = [event.clientX - stick.x, event.clientY - stick.y];
    const reach = Math.max(STICK_REACH, Math.hypot(x, y));
    stick.moved ||= Math.hypot(x, y) > STICK_REACH / 4;
    if (stick.moved) steer(x / reach, y / reach);
  };
  const onPointerUp = (event: PointerEvent): void => {
    if (stick?.id !== event.pointerId) return;
    if (!stick.moved) send({ type: "dash" });
    stick = undefined;
    steerByKeys();
  };

  window.addEventListener("keydown", onKeyDown, options);
  window.addEventListener("keyup", onKeyUp, options);
  window.addEventListener("blur", onBlur, options);
  element.addEventListener("pointerdown", onPointerDown, options);
  element.addEventListener("pointermove", onPointerMove, options);
  element.addEventListener("pointerup", onPointerUp, options);
  element.addEventListener("pointercancel", onPointerUp, options);
  // After a reload, the wrestler may still have the direction of the page before.
  steer(0, 0);
  return () => stop.abort();
}
