/* Evaluates a probe's expression inside a running game, and copies its value out. */

import type { Hit } from "../abi/simulation.ts";
import { withWriteGuard, writeGuard } from "./write-guard.ts";

/** The parts of one value, where a string's every 16 characters count as one. */
const MAX_PARTS = 10_000;
const CHARACTERS_IN_A_PART = 16;
const MAX_DEPTH = 32;
const MAX_ERROR_LENGTH = 200;

/** Plain data that later writes cannot reach. A map is its entries, and a set or a typed array is an array. */
function copyOf(root: unknown): unknown {
  const ancestors: object[] = [];
  let parts = 0;

  function spend(count: number): void {
    parts += count;
    if (parts > MAX_PARTS) throw new RangeError("the value is too large; print a part of it");
  }

  function copyObject(value: object): unknown {
    if (!(Symbol.iterator in value) || "next" in value) {
      return Object.fromEntries(Object.keys(value).map((key) => [key, copy(Reflect.get(value, key))]));
    }
    // It has an iterator, and is not one itself, which reading would use up.
    return Array.from(value as Iterable<unknown>, (item) => copy(item));
  }

  function copy(value: unknown): unknown {
    spend(typeof value === "string" ? 1 + value.length / CHARACTERS_IN_A_PART : 1);
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value === "symbol" || value instanceof Error || value instanceof RegExp) return String(value);
    if (typeof value !== "object" || value === null) return value ?? null;
    if (ancestors.includes(value)) return "[circular]";
    if (ancestors.length >= MAX_DEPTH) return "[too deep]";
    if ("toISOString" in value) return JSON.parse(JSON.stringify(value));
    ancestors.push(value);
    const copied = copyObject(value);
    ancestors.pop();
    return copied;
  }

  return copy(root);
}

/** What an expression gives. What it throws goes into the hit, and never into the game. */
export function readHit(read: () => unknown, describe: (thrown: unknown) => string): Omit<Hit, "tick"> {
  const hit: Omit<Hit, "tick"> = { value: null };
  // The game may overwrite such a change before a checksum could show it.
  const noteWrite = (): void => {
    hit.wrote = true;
  };
  try {
    const value = withWriteGuard(writeGuard.refusal, noteWrite, read);
    if (value === undefined) hit.undefined = true;
    hit.value = copyOf(value);
  } catch (thrown) {
    hit.error = describe(thrown).slice(0, MAX_ERROR_LENGTH);
  }
  return hit;
}
