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

/** Whether one `throw` could have made both. A value such as a name looks like any word, so half of the words will do. */
function isAlike(a: string, b: string): boolean {
  if (ERROR_CLASS.exec(a)?.[0] !== ERROR_CLASS.exec(b)?.[0] || codeNameOf(a) !== codeNameOf(b)) return false;
  const [some, others] = [wordsOf(a), wordsOf(b)];
  const shared = [...some].filter((word) => others.has(word)).length;
  return 2 * shared >= Math.min(some.size, others.size);
}

/** An invariant is one bug. A system may have several faults, which their files and their lines or wording tell apart. */
export function isSameBug(a: Symptom, b: Symptom): boolean {
  if (a.kind !== b.kind || a.system !== b.system) return false;
  if (a.kind === "invariant") return true;
  const isSameLine = Boolean(a.build && a.line) && a.build === b.build && a.line === b.line;
  return a.file === b.file && (isSameLine || isAlike(a.message, b.message));
}

/**
 * Whether a failure in a replay is its example's again. This is looser than `isSameBug`, since code that was
 * only moved or reworded must not pass for a fix.
 */
export function failsAgain(
  example: Symptom & { tick: number },
  failure: Symptom & { tick: number },
): boolean {
  if (example.kind !== failure.kind || example.system !== failure.system) return false;
  return failure.tick === example.tick || isSameBug(example, { ...failure, file: example.file });
}
