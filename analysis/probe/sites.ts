/* Finds where in a build's code a probe can go for one line of the author's source. */

import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import { type Edit, insert, type Origin, Script } from "../../room/sandbox/script.ts";
import type { CodeMap } from "../../room/sandbox/source.ts";

/** A place where an expression can be evaluated without changing what the code around it does. */
export interface Site {
  line: number;
  /** Its scope is the one around this offset. */
  offset: number;
  /** The edits that put a call there. */
  edits(call: string): Edit[];
}

/** The game's own modules within a build's code, with where each part was written. */
export function scriptOf(code: string, { start, end, files, origins: numbers }: CodeMap): Script {
  const origins: Origin[] = [];
  let [offset, line] = [0, 0];
  for (let at = 0; at < numbers.length; at += 4) {
    const [step = 0, file = -1, lines = 0, column = 0] = numbers.slice(at, at + 4);
    offset += step;
    line += lines;
    origins.push({ offset, file: files[file] ?? "", line, column });
  }
  return new Script(code.slice(start, end), origins);
}

function isStatement({ type }: AnyNode): boolean {
  return type.endsWith("Statement") || type === "VariableDeclaration" || type === "ClassDeclaration";
}

function holdsStatements({ type }: AnyNode): boolean {
  return type === "BlockStatement" || type === "StaticBlock" || type === "SwitchCase";
}

/** Whether a node is the lone statement of a branch. A loop's body is always a block in a build. */
function isBranch(node: AnyNode, parent: AnyNode): boolean {
  return parent.type === "IfStatement" && node !== parent.test;
}

/** Whether a node is only evaluated for its value, so that `(call, node)` means the same. */
function isOperand(node: AnyNode, parent: AnyNode): boolean {
  // A function or a class takes its name from where it stands.
  if (/Function|Class|Spread|Private/.test(node.type)) return false;
  switch (parent.type) {
    case "ArrowFunctionExpression":
      return node === parent.body;
    case "CallExpression":
    case "NewExpression":
      return node !== parent.callee;
    case "Property":
      return node === parent.value && !parent.shorthand;
    case "PropertyDefinition":
      return node === parent.value;
    case "AssignmentExpression":
      return node === parent.right;
    case "VariableDeclarator":
      return node === parent.init;
    default:
      return /^(Array|Binary|Logical|Conditional)Expression$/.test(parent.type);
  }
}

/**
 * The sites of a file, best first for each line: before a statement, after a declaration, and at the start of a block.
 * Those inside a statement, which a line in the middle of a long one needs, come last.
 */
export function sitesOf(script: Script, file: string): Site[] {
  const outer: Site[] = [];
  const inner: Site[] = [];

  function add(sites: Site[], { start }: AnyNode, offset: number, edits: Site["edits"]): void {
    const origin = script.originAt(start);
    // What the bundler added has no origin of its own. A statement's starts at its indentation.
    if (origin?.file === file && script.code.slice(origin.offset, start).trim() === "")
      sites.push({ line: origin.line, offset, edits });
  }

  function addStatementAt(node: AnyNode, offset: number): void {
    add(outer, node, offset, (call) => [insert(offset, `;${call};`)]);
  }

  fullAncestor(script.program, (node, _state, ancestors) => {
    const { start, end } = node;
    const parent = ancestors.at(-2);
    if (!parent) return;
    if (node.type === "BlockStatement") {
      const [parameter] = "params" in parent ? parent.params : [];
      for (const from of [node, parameter ?? []].flat()) addStatementAt(from, start + 1);
    } else if (node.type === "SwitchCase") {
      if (node.consequent[0]) addStatementAt(node, node.consequent[0].start);
    } else if (!isStatement(node)) {
      if (isOperand(node, parent))
        add(inner, node, start, (call) => [insert(start, `(${call}, `), insert(end, ")")]);
    } else if (isBranch(node, parent)) {
      add(outer, node, start, (call) => [insert(start, `{${call};`), insert(end, "}")]);
    } else if (holdsStatements(parent)) {
      addStatementAt(node, start);
      if (node.type === "VariableDeclaration") addStatementAt(node, end);
    }
  });
  return [outer, inner].flatMap((sites) => sites.sort((a, b) => a.offset - b.offset));
}
