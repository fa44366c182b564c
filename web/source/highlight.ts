import { linesOf } from "../../room/sandbox/source.ts";

const KEYWORDS =
  "as async await break case catch class const continue default delete do else export extends finally for " +
  "function if import in instanceof interface let new of return switch throw try typeof var while yield";

/** Only colors depend on these, so a quote inside a regular expression may be taken for a string. */
const PATTERNS = {
  comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/,
  string: /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[\s\S]|[^`\\])*`?/,
  literal: /\b(?:\d[\w.]*|true|false|null|undefined|NaN|Infinity)\b/,
  keyword: new RegExp(`(?<![.$])\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b`),
};
const KINDS = Object.keys(PATTERNS);
/** With a group for each kind, so that a split gives plain text and then a place for each kind, over and over. */
const TOKEN = new RegExp(
  Object.values(PATTERNS)
    .map(({ source }) => `(${source})`)
    .join("|"),
);

/** A longer file is data or was generated, and is left plain. */
const MAX_COLORED_LENGTH = 300_000;

/** A run of one line that has one color. */
export interface Span {
  kind?: string;
  text: string;
}

/** The lines of a file of JavaScript or TypeScript, in colored runs. */
export function highlight(text: string): Span[][] {
  const lines: Span[][] = [[]];
  const runs = text.length > MAX_COLORED_LENGTH ? [text] : text.replace(/\r\n/g, "\n").split(TOKEN);
  for (const [at, run] of runs.entries()) {
    const kind = KINDS[(at % (KINDS.length + 1)) - 1];
    for (const [index, part] of linesOf(run ?? "").entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ kind, text: part });
    }
  }
  return lines;
}
