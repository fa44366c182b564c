import type { Cue } from "../abi/cue.ts";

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
    let size = cues.length;
    while (size > 0) {
      // A join goes only with all that its player did.
      const loose = cues.filter(({ type }) => type !== "join");
      size = Math.min(size, loose.length);
      for (let start = 0; start < loose.length; start += size) await drop(loose.slice(start, start + size));
      size = Math.floor(size / 2);
    }
  } while (cues.length < before);
  return cues;
}
