import type { FieldDescription, FieldDescriptions } from "../abi/description.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { axesOf } from "./schema.ts";

/*
 * The picture between two frames. A client's interpolation and `world.seenBy` both call this, so the hit test
 * meets the drawn position bit for bit. It uses only arithmetic that every JavaScript engine rounds alike.
 */

const TURN = 2 * Math.PI;

/** The way from one number to another. An angle takes the shorter one. */
export function changeOf(from: number, to: number, isAngle: boolean): number {
  const change = to - from;
  return isAngle ? change - TURN * Math.round(change / TURN) : change;
}

function blendNumber(from: number, to: number, blend: number, isAngle: boolean): number {
  return to - from === 0 || !Number.isFinite(to - from) ? from : from + changeOf(from, to, isAngle) * blend;
}

/** A smooth field's value `blend` of the way from one to the next. */
export function blendValue(
  { type, smooth }: FieldDescription,
  from: unknown,
  to: unknown,
  blend: number,
): unknown {
  const between = (a: unknown, b: unknown): number =>
    blendNumber(Number(a), Number(b), blend, smooth === "angle");
  const axes = axesOf(type);
  if (!axes) return between(from, to);
  return Object.freeze(
    Object.fromEntries(axes.map((axis) => [axis, between(Object(from)[axis], Object(to)[axis])])),
  );
}

/**
 * An entity as it is shown `blend` of the way, from 0 to under 1, from one frame to the next. A picture holds the
 * entities of its earlier frame. Smooth fields move, but for those that `teleported` on the way; the rest keep
 * their earlier values, as all do where the later frame lacks the entity.
 */
export function blendEntity(
  fields: FieldDescriptions,
  from: EntityData,
  to: EntityData | undefined,
  blend: number,
  teleported: readonly string[] = [],
): EntityData {
  if (!to || to === from || blend === 0) return from;
  const shown = { ...from };
  for (const [name, field] of Object.entries(fields)) {
    const moves =
      field.smooth && Object.hasOwn(from, name) && Object.hasOwn(to, name) && !teleported.includes(name);
    if (moves) shown[name] = blendValue(field, from[name], to[name], blend);
  }
  return Object.freeze(shown);
}
