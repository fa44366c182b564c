/*
 * A grid divides worlds into cells. No one grid suits every game, so a search keeps many, and a world has a cell in each.
 * Grids are plain data, since they pass between processes.
 */

import { Hasher } from "../../room/engine/hasher.ts";
import { type Fact, type Facts, familyOf } from "./facts.ts";

/** A fact that tells cells apart. Numbers within one `size` are alike; with 0, none are. */
export interface Axis {
  path: string;
  size: number;
}

/** The family of every mark that has no family of its own in a layout. */
export const OTHER_MARKS = "(other)";

export interface Grid {
  /** Equal for grids that divide alike, so that what was learnt of a grid outlasts a new layout. */
  name: string;
  /** How likely its cells are to stand for progress, up to 1. */
  trust: number;
  axes: Axis[];
  /** A world has one more cell for each of its marks of this family, and none without one. */
  perMark?: string;
  /** All the marks of these families tell cells apart too. */
  allMarks?: string[];
  /** So does every fact within these fields, for a grid that the author named. */
  fields?: { family: string; size: number }[];
}

/** Every grid of a search. A mark is a fact that differs from the start, such as a key that has been taken. */
export interface Layout {
  grids: Grid[];
  start: Facts;
  firstNewId: number;
  /** The facts that have too many values to be marks. */
  restless: Set<string>;
  /** The families of marks that grids name. */
  families: Set<string>;
  /** For marks that are fractions: an `Axis`'s size, by path. */
  sizes: Map<string, number>;
}

/** One cell: the index of its grid in the layout, and its key there. */
export type CellRef = [grid: number, key: number];

const hasher = new Hasher();

function mix(first: number, second: number): number {
  const mixed =
    Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) + Math.imul(second ^ (second >>> 13), 0x297a2d39);
  return Math.imul(mixed ^ (mixed >>> 16), 0x45d9f3b) >>> 2;
}

function hashOf(value: Fact | undefined, size = 0): number {
  const rounded = typeof value === "number" && size > 0 ? Math.floor(value / size) : value;
  if (typeof rounded === "number" && rounded === (rounded | 0)) return mix(1, rounded);
  hasher.begin();
  if (typeof rounded === "number") hasher.number(rounded);
  else hasher.text(rounded ?? null);
  return hasher.integer() | 0;
}

function hashOfField(facts: Facts, family: string, size: number): number {
  let hash = 0;
  for (const [path, value] of facts)
    if (`${familyOf(path)}.`.startsWith(`${family}.`)) hash ^= mix(hashOf(path), hashOf(value, size));
  return hash;
}

/** Gives the function that finds a world's cells. */
export function cellFinder({ grids, start, restless, families, sizes }: Layout): (facts: Facts) => CellRef[] {
  const known = new Map<string, { family: string; hash: number }>();

  function marksOf(facts: Facts): Map<string, number[]> {
    const marks = new Map<string, number[]>();
    function mark(path: string, value: Fact | undefined): void {
      if (restless.has(path)) return;
      let about = known.get(path);
      if (!about) {
        const family = familyOf(path);
        about = { family: families.has(family) ? family : OTHER_MARKS, hash: hashOf(path) };
        known.set(path, about);
      }
      const hashes = marks.get(about.family) ?? [];
      marks.set(about.family, hashes);
      hashes.push(mix(about.hash, hashOf(value, sizes.get(path))));
    }
    for (const [path, value] of facts) if (start.get(path) !== value) mark(path, value);
    // An entity that has gone is one mark, whatever fields it had.
    for (const path of start.keys()) if (path.endsWith(".owner") && !facts.has(path)) mark(path, undefined);
    return marks;
  }

  return (facts) => {
    const marks = marksOf(facts);
    const cells: CellRef[] = [];
    for (const [index, { axes, perMark, allMarks = [], fields = [] }] of grids.entries()) {
      if (perMark !== undefined && !marks.has(perMark)) continue;
      let key = 0;
      for (const { path, size } of axes) key = mix(key, hashOf(facts.get(path), size));
      for (const family of allMarks) for (const mark of marks.get(family) ?? []) key ^= mark;
      for (const { family, size } of fields) key ^= hashOfField(facts, family, size);
      if (perMark === undefined) cells.push([index, key]);
      else for (const mark of marks.get(perMark) ?? []) cells.push([index, mix(key, mark)]);
    }
    return cells;
  };
}
