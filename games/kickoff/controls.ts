import type { Vec2 } from "tickreel";

const KEYS: Record<string, Vec2> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  KeyA: { x: -1, y: 0 },
  KeyD: { x: 1, y: 0 },
  KeyW: { x: 0, y: -1 },
  KeyS: { x: 0, y: 1 },
};

/** How far a finger travels, in pixels, for full throttle. */
export const STICK_REACH = 44;

export interface Stick {
  pointer: number;
  from: Vec2;
  /** At most 1 long. */
  tilt: Vec2;
}

export interface Controls {
  stick: Stick | null;
  /** The direction on screen that the player is asking for. */
  read(): Vec2 & { boost: boolean };
}

/** Arrows or WASD with Space; or a drag from anywhere, with a second finger to boost. */
export function listen(element: HTMLElement, signal: AbortSignal): Controls {
  const keys = new Set<string>();
  const pointers = new Set<number>();
  const controls: Controls = {
    stick: null,
    read() {
      const pushes = controls.stick ? [controls.stick.tilt] : [...keys].flatMap((code) => KEYS[code] ?? []);
      // Tenths are fine enough to steer by, and spare an input for every tremor.
      const along = (axis: keyof Vec2): number =>
        Math.max(-1, Math.min(1, Math.round(pushes.reduce((sum, push) => sum + push[axis], 0) * 10) / 10));
      return { x: along("x"), y: along("y"), boost: keys.has("Space") || pointers.size > 1 };
    },
  };

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    handle: (event: WindowEventMap[Type]) => void,
  ): void {
    window.addEventListener(type, handle, { signal });
  }

  function lift({ pointerId }: PointerEvent): void {
    pointers.delete(pointerId);
    if (controls.stick?.pointer === pointerId) controls.stick = null;
  }

  on("keydown", (event) => {
    if (!(event.code in KEYS) && event.code !== "Space") return;
    event.preventDefault();
    keys.add(event.code);
  });
  on("keyup", ({ code }) => keys.delete(code));
  on("blur", () => keys.clear());
  on("pointerdown", ({ pointerId, clientX, clientY }) => {
    element.setPointerCapture(pointerId);
    pointers.add(pointerId);
    controls.stick ??= { pointer: pointerId, from: { x: clientX, y: clientY }, tilt: { x: 0, y: 0 } };
  });
  on("pointermove", ({ pointerId, clientX, clientY }) => {
    const { stick } = controls;
    if (stick?.pointer !== pointerId) return;
    const [x, y] = [clientX - stick.from.x, clientY - stick.from.y];
    const reach = Math.max(STICK_REACH, Math.hypot(x, y));
    stick.tilt = { x: x / reach, y: y / reach };
  });
  on("pointerup", lift);
  on("pointercancel", lift);
  return controls;
}
