import type { FieldDescription } from "../abi/description.ts";
import { axesOf } from "./schema.ts";

/** A step is a teleport when it is this many times as fast as its field is known to move. */
const TELEPORT_FACTOR = 4;
/** A top speed fades over about this long, so that one freak does not hide later teleports. */
const FADE_SECONDS = 30;

/** How far a smooth field moved between two values. It is 0 where that is unknown, and for an angle, which always turns. */
export function distanceOf({ type, smooth }: FieldDescription, from: unknown, to: unknown): number {
  if (smooth === "angle") return 0;
  const changes = axesOf(type)?.map((axis) => Object(to)[axis] - Object(from)[axis]) ?? [
    Number(to) - Number(from),
  ];
  const distance = Math.sqrt(changes.reduce((sum, change) => sum + change * change, 0));
  return Number.isFinite(distance) ? distance : 0;
}

/**
 * Tells teleports from movement, with nothing declared: movement keeps up a speed for two steps, and a teleport
 * does not. It learns each field's top speed from all entities of the kind, so that setting off is no teleport.
 */
export class TeleportDetector {
  /** By a field's label, such as "soldier.pos". */
  readonly topSpeeds: Map<string, number>;

  constructor(topSpeeds: Iterable<[string, number]> = []) {
    this.topSpeeds = new Map(topSpeeds);
  }

  /** Lowers the top speeds, once a frame, for the time since the frame before. */
  fade(seconds: number): void {
    for (const [label, speed] of this.topSpeeds)
      this.topSpeeds.set(label, speed / (1 + seconds / FADE_SECONDS));
  }

  /** Judges one entity's step, given the one before it. Both are distances in a tick. */
  isTeleport(label: string, speed: number, speedBefore: number): boolean {
    const top = Math.max(this.topSpeeds.get(label) ?? 0, Math.min(speed, speedBefore));
    this.topSpeeds.set(label, top);
    return speed > TELEPORT_FACTOR * top;
  }
}
