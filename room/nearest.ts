import { distance } from "fastest-levenshtein";

/** Only this much of a name is compared, so that a huge one costs no more than a typo. */
const MAX_COMPARED_LENGTH = 128;

/** The names most like a mistyped one, nearest first. */
export function nearest(typed: string, names: Iterable<string>, count = 3): string[] {
  const fold = (name: string): string => name.slice(0, MAX_COMPARED_LENGTH).toLowerCase();
  return Array.from(names, (name) => ({ name, away: distance(fold(typed), fold(name)) }))
    .sort((a, b) => a.away - b.away)
    .slice(0, count)
    .map(({ name }) => name);
}
