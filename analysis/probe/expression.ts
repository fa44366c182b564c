/* Reads a probe's expression, and says where it is wrong. */

import { type AnyNode, type Identifier, type Options, parseExpressionAt, tokenizer } from "acorn";
import { full } from "acorn-walk";
import { TickreelError } from "../../room/errors.ts";
import { oneLine } from "../../room/one-line.ts";
import { identifierOf, Script } from "../../room/sandbox/script.ts";

const MAX_LENGTH = 2000;
/** How much of a long line is shown to either side of an error. */
const CONTEXT = 60;

const SYNTAX: Options = {
  ecmaVersion: "latest",
  sourceType: "module",
  allowAwaitOutsideFunction: false,
  preserveParens: true,
};

/** An error in a probe's expression. Its message ends with that line, and a caret under the place. */
export class ExpressionError extends TickreelError {
  /** Where in the expression, from 0. */
  readonly offset: number;

  constructor(text: string, offset: number, problem: string) {
    const lines = text.slice(0, offset).split("\n");
    const before = lines.at(-1) ?? "";
    const place = `${text.includes("\n") ? `line ${lines.length}, ` : ""}column ${before.length + 1}`;
    const [lead, rest] = [oneLine(before.slice(-CONTEXT)), text.slice(offset).split("\n")[0] ?? ""];
    const picture = `  ${lead}${oneLine(rest.slice(0, CONTEXT))}\n  ${" ".repeat(lead.length)}^`;
    super("invalid-request", `at ${place} of the expression: ${oneLine(problem)}\n${picture}`);
    this.offset = offset;
  }
}

/** A name that an expression takes from the code around it. */
export interface FreeName {
  node: Identifier;
  /** It stands for a whole property, as in `{ speed }`. */
  shorthand: boolean;
  /** The property that is read of it, as in `geometry.distance`. */
  member?: Identifier;
}

/** A probe's expression, parsed. */
export interface Expression {
  text: string;
  /** The text between parentheses, so that its offsets are one more than the text's. */
  script: Script;
  names: FreeName[];
}

function requireOneExpression(text: string): void {
  try {
    const { end } = parseExpressionAt(text, 0, SYNTAX);
    const next = tokenizer(" ".repeat(end) + text.slice(end), SYNTAX).getToken();
    if (next.start < text.length)
      throw new ExpressionError(text, next.start, "expected the expression's end");
  } catch (error) {
    if (!(error instanceof SyntaxError && "pos" in error)) throw error;
    const offset = Number(error.pos);
    const problem = error.message
      .replace(/ \(\d+:\d+\)$/, "")
      .replace(/^./, (letter) => letter.toLowerCase());
    throw new ExpressionError(text, offset, offset < text.trimEnd().length ? problem : "it ends too early");
  }
}

/** Parses exactly one JavaScript expression. */
export function parseExpression(typed: string): Expression {
  if (typed.length > MAX_LENGTH) {
    const message = `the expression has ${typed.length} characters, over the limit of ${MAX_LENGTH}`;
    throw new TickreelError("too-large", message);
  }
  const text = typed.replace(/\r\n?/g, "\n").replace(/;\s*$/, "");
  requireOneExpression(text);
  const script = new Script(`(${text}\n)`, []);
  const shorthands = new Set<number>();
  const members = new Map<AnyNode, Identifier>();
  full(script.program, (node) => {
    if (node.type === "ImportExpression" || node.type === "MetaProperty")
      throw new ExpressionError(text, node.start - 1, "a probe sees only what the game's code sees");
    if (node.type === "Property" && node.shorthand) shorthands.add(node.start);
    if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier")
      members.set(node.object, node.property);
  });
  const names = (script.scopes[0]?.through ?? [])
    .map(identifierOf)
    .map((node) => ({ node, shorthand: shorthands.has(node.start), member: members.get(node) }));
  return { text, script, names: names.sort((a, b) => a.node.start - b.node.start) };
}
