/* Delta debugging over cues: the search that `shrink` uses to choose which to drop. */

import type { Cue } from "../abi/cue.ts";

/** Combinations grow as the square, so they are tried only among this few cues. */
const MAX_COMBINED = 20;

/** Plays these cues. If the failure came, gives those that were played up to it. */
export type Trial = (cues: Cue[]) => Promise<Cue[] | undefined>;

/** Cues that are likely to be needless together: all of one player's, and all inputs of one type. */
function groupsOf(cues: Cue[]): Cue[][] {
  const groups = new Map<string, Cue[]>();
  for (const cue of cues) {
    const keys = "player" in cue ? [`player ${cue.player}`] : [];
    if (cue.type === "input") keys.push(`type ${cue.input.type}`);
    for (const key of keys) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(cue);
    }
  }
  return [...groups.values()];
}

/** The cues that may be dropped one by one. A join is dropped only with all that its player did. */
function droppableOf(cues: Cue[]): Cue[] {
  return cues.filter(({ type }) => type !== "join");
}

/** Every run and every pair. Some cues, such as earning and then spending, can go only together. */
function combinationsOf(cues: Cue[]): Cue[][] {
  const pairs = cues.flatMap((first, from) => cues.slice(from + 2).map((second) => [first, second]));
  const runs = cues.flatMap((_, from) =>
    cues.slice(from + 1).map((_, more) => cues.slice(from, from + more + 2)),
  );
  return [...runs, ...pairs].sort((a, b) => b.length - a.length);
}

/** Delta debugging: drops groups of cues, then ever shorter runs of them, until no single one can go. */
export async function minimize(failing: Cue[], trial: Trial): Promise<Cue[]> {
  let cues = failing;

  async function drop(unwanted: Cue[]): Promise<void> {
    const dropped = new Set(unwanted);
    const rest = cues.filter((cue) => !dropped.has(cue));
    if (rest.length < cues.length) cues = (await trial(rest)) ?? cues;
  }

  let before: number;
  do {
    before = cues.length;
    for (const group of groupsOf(cues)) await drop(group);
    for (let size = cues.length; size > 0; size = Math.floor(size / 2)) {
      const droppable = droppableOf(cues);
      size = Math.min(size, droppable.length);
      for (let start = 0; start < droppable.length; start += size)
        await drop(droppable.slice(start, start + size));
    }
    const left = droppableOf(cues);
    if (cues.length < before || left.length > MAX_COMBINED) continue;
    for (const combination of combinationsOf(left)) if (cues.length === before) await drop(combination);
  } while (cues.length < before);
  return cues;
}
