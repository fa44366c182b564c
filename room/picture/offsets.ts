import type { FieldDescription } from "../abi/description.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { changeOf } from "../engine/blend.ts";
import { axesOf } from "../engine/schema.ts";
import { STEPS_PER_MS } from "./picture.ts";

/** How long a correction takes to show in full. */
export const CORRECTION_STEPS = 150 * STEPS_PER_MS;

interface Offset {
  name: string;
  axes: readonly string[] | undefined;
  /** For each axis, how far the picture was from the truth. */
  errors: number[];
  time: number;
}

function numbersOf(value: unknown, axes: Offset["axes"]): number[] {
  return axes?.map((axis) => Number(Object(value)[axis])) ?? [Number(value)];
}

/** Hides corrections: a field is drawn off by its error at first, and by exactly nothing 150 ms later. */
export class Offsets {
  readonly #byKey = new Map<number, Offset[]>();

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  /** A field was drawn as `drawn` where it should have been `right`. */
  add(
    key: number,
    name: string,
    field: FieldDescription,
    drawn: unknown,
    right: unknown,
    time: number,
  ): void {
    const axes = axesOf(field.type);
    const from = numbersOf(right, axes);
    const errors = numbersOf(drawn, axes).map((to, axis) =>
      changeOf(from[axis] ?? to, to, field.smooth === "angle"),
    );
    if (errors.every(Number.isFinite) && errors.some((error) => error !== 0))
      this.#byKey.set(key, [...(this.#byKey.get(key) ?? []), { name, axes, errors, time }]);
  }

  /** Drops a field's offsets, as when it teleports. */
  drop(key: number, name: string): void {
    this.#keep(key, (offset) => offset.name !== name);
  }

  /** Drops those that have run out. */
  expire(time: number): void {
    for (const key of this.#byKey.keys()) this.#keep(key, (offset) => time - offset.time < CORRECTION_STEPS);
  }

  clear(): void {
    this.#byKey.clear();
  }

  apply(entity: EntityData, time: number): EntityData {
    const offsets = this.#byKey.get(entity.id);
    if (!offsets) return entity;
    const shown = { ...entity };
    for (const { name, axes, errors, time: since } of offsets) {
      if (!Object.hasOwn(shown, name)) continue;
      const share = 1 - (time - since) / CORRECTION_STEPS;
      const moved = numbersOf(shown[name], axes).map((value, axis) => value + (errors[axis] ?? 0) * share);
      shown[name] = axes
        ? Object.freeze(Object.fromEntries(axes.map((axis, at) => [axis, moved[at]])))
        : moved[0];
    }
    return Object.freeze(shown);
  }

  #keep(key: number, isKept: (offset: Offset) => boolean): void {
    const kept = this.#byKey.get(key)?.filter(isKept) ?? [];
    if (kept.length > 0) this.#byKey.set(key, kept);
    else this.#byKey.delete(key);
  }
}
