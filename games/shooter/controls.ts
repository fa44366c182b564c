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

/** How far a finger travels, in pixels, for full tilt. */
const STICK_REACH = 40;

/** What the player is asking for. */
export interface Wishes {
  move: Vec2;
  /** In radians, once the player has aimed. */
  angle: number | undefined;
  fire: boolean;
  rail: boolean;
}

interface Stick {
  side: "left" | "right";
  from: Vec2;
  tilt: Vec2;
  moved: boolean;
}

/**
 * Keys move, the mouse aims and fires, and its other button or Space fires the rail. On a touch screen, a drag on the
 * left moves, a drag on the right fires, and a tap fires the rail at that spot. Gives the function that reads all
 * this, given where the player's soldier is on the screen.
 */
export function listen(element: HTMLElement, signal: AbortSignal): (soldier: Vec2) => Wishes {
  const keys = new Set<string>();
  const sticks = new Map<number, Stick>();
  let crosshair: Vec2 | undefined;
  let buttons = 0;
  /** A click may be over before the next picture. */
  let clicked = { fire: false, rail: false };

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    handle: (event: WindowEventMap[Type]) => void,
  ): void {
    window.addEventListener(type, handle, { signal });
  }

  function placeOf({ clientX, clientY }: PointerEvent): Vec2 {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  function track(event: PointerEvent): void {
    const at = placeOf(event);
    const stick = sticks.get(event.pointerId);
    if (stick) {
      const [x, y] = [at.x - stick.from.x, at.y - stick.from.y];
      const reach = Math.max(STICK_REACH, Math.hypot(x, y));
      stick.tilt = { x: x / reach, y: y / reach };
      stick.moved ||= Math.hypot(x, y) > STICK_REACH / 4;
    } else if (event.pointerType !== "touch") {
      const pressed = event.buttons & ~buttons;
      clicked = { fire: clicked.fire || (pressed & 1) > 0, rail: clicked.rail || (pressed & 2) > 0 };
      buttons = event.buttons;
      crosshair = at;
    }
  }

  on("keydown", (event) => {
    if (!(event.code in KEYS) && event.code !== "Space") return;
    event.preventDefault();
    clicked.rail ||= event.code === "Space" && !event.repeat;
    keys.add(event.code);
  });
  on("keyup", ({ code }) => keys.delete(code));
  on("blur", () => {
    keys.clear();
    buttons = 0;
  });
  on("contextmenu", (event) => event.preventDefault());
  on("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    const from = placeOf(event);
    const side = from.x < element.clientWidth / 2 ? "left" : "right";
    if (event.pointerType === "touch")
      sticks.set(event.pointerId, { side, from, tilt: { x: 0, y: 0 }, moved: false });
    track(event);
  });
  on("pointermove", track);
  on("pointerup", (event) => {
    track(event);
    if (sticks.get(event.pointerId)?.moved === false) {
      crosshair = placeOf(event);
      clicked.rail = true;
    }
    sticks.delete(event.pointerId);
  });
  on("pointercancel", ({ pointerId }) => sticks.delete(pointerId));

  return (soldier) => {
    const tiltOf = (side: Stick["side"]): Vec2 | undefined =>
      [...sticks.values()].find((stick) => stick.side === side && stick.moved)?.tilt;
    const [left, right] = [tiltOf("left"), tiltOf("right")];
    const pushes = left ? [left] : [...keys].flatMap((code) => KEYS[code] ?? []);
    // Quarter steps keep a wandering finger from sending an input for every pixel.
    const sum = (axis: keyof Vec2): number =>
      Math.max(-1, Math.min(1, Math.round(pushes.reduce((all, push) => all + push[axis], 0) * 4) / 4)) || 0;
    if (right && !clicked.rail) crosshair = undefined;
    const aim = crosshair ? { x: crosshair.x - soldier.x, y: crosshair.y - soldier.y } : right;
    const { fire, rail } = clicked;
    clicked = { fire: false, rail: false };
    return {
      move: { x: sum("x"), y: sum("y") },
      angle: aim && Math.atan2(aim.y, aim.x),
      fire: fire || (buttons & 1) > 0 || right !== undefined,
      rail,
    };
  };
}
