/* Tells whether two failures are one bug, though their lines have moved and their messages hold other values. */

/** What is compared of a failure, or of a view's error. */
export interface Symptom {
  kind: string;
  system: string;
  file: string | null;
  message: string;
  line?: number | null;
  /** The hash of the build that `line` is of. */
  build?: string;
}

const ERROR_CLASS = /^\w*Error(?=:)/;
/** Quoted text, JSON, and any word with a digit in it. */
const VALUES = /"[^"]*"|(?<!\w)'[^']*'|“[^”]*”|[{[].*[}\]]|[^\s\d]{0,40}\d\S*/gs;
/** The name from the code that JavaScript's own messages hold, which is all that tells one from another. */
const CODE_NAME = /\((?:reading|setting) '(\D+)'\)$|^(?:\w+: )?(\D+) is not (?:a function|defined|iterable)$/;

function wordsOf(message: string): Set<string> {
  const text = message.replace(ERROR_CLASS, "").replace(VALUES, " ");
  return new Set(text.toLowerCase().match(/\p{L}+/gu));
}

function codeNameOf(message: string): string | undefined {
  const [, property, expression] = CODE_NAME.exec(message) ?? [];
  return property ?? expression;
}

/** From 0, where one `throw` cannot have made both, to 1 for the same words. */
function likenessOfMessages(a: string, b: string): number {
  if (ERROR_CLASS.exec(a)?.[0] !== ERROR_CLASS.exec(b)?.[0] || codeNameOf(a) !== codeNameOf(b)) return 0;
  const [some, others] = [wordsOf(a), wordsOf(b)];
  const shared = [...some].filter((word) => others.has(word)).length;
  // A value such as a name looks like any word, so half of the words will do.
  if (2 * shared < Math.min(some.size, others.size)) return 0;
  return (shared + 1) / (Math.max(some.size, others.size) + 1);
}

/** An invariant is one bug. A system may have several faults, which their files and their lines or wording tell apart. */
function likeness(a: Symptom, b: Symptom): number {
  if (a.kind !== b.kind || a.system !== b.system) return 0;
  if (a.kind === "invariant") return 1;
  if (a.file !== b.file) return 0;
  const wording = likenessOfMessages(a.message, b.message);
  if (!a.build || a.build !== b.build || !a.line || !b.line) return wording;
  // Within a build, lines do not move.
  return a.line === b.line ? 2 : Math.floor(wording);
}

/** Whether two failures are one bug. */
export function isSameBug(a: Symptom, b: Symptom): boolean {
  return likeness(a, b) > 0;
}

/** The known bug that a failure is, and of several the likeliest. */
export function findSameBug<Known extends Symptom>(known: Known[], symptom: Symptom): Known | undefined {
  return known
    .map((bug) => ({ bug, score: likeness(bug, symptom) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)[0]?.bug;
}

/**
 * Whether a failure in a replay is its example's again. This is looser than `isSameBug`, since code that was
 * only moved or reworded must not pass for a fix.
 */
export function failsAgain(
  example: Symptom & { tick: number },
  failure: Symptom & { tick: number },
): boolean {
  if (example.kind !== failure.kind) return false;
  const isSameTick = failure.tick === example.tick;
  const isAlike = likenessOfMessages(example.message, failure.message) > 0;
  if (example.system === failure.system) return isSameTick || isAlike;
  // Its system was renamed, or the code now runs in another.
  return failure.kind === "fault" && isSameTick && isAlike;
}
