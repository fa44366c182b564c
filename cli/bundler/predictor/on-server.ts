import type { AnyNode, CallExpression, Node } from "acorn";
import { full } from "acorn-walk";
import type { Script } from "../../../room/sandbox/script.ts";
import { keyOf, type Range } from "./literals.ts";

/** The calls of `world.onServer` in a script. */
export interface ServerBlocks {
  /** Their arguments. */
  cuts: Range[];
  /** Uses that cannot be stripped, which must not be in predicted code. */
  unstrippable: Node[];
}

const NAME = "onServer";

function namesIt(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return keyOf(node) === NAME;
  if (node.type === "TemplateLiteral")
    return node.quasis.length === 1 && node.quasis[0]?.value.cooked === NAME;
  return node.type === "Literal" && node.value === NAME;
}

/** Finds each `world.onServer(…)` whose argument is a function written in place or at the top level of a file. */
export function findServerBlocks(script: Script): ServerBlocks {
  const cuts: ServerBlocks["cuts"] = [];
  const mentions = new Set<AnyNode>();
  const calls: CallExpression[] = [];
  const patterns = new Set<AnyNode>();
  full(script.program, (node) => {
    if (namesIt(node)) mentions.add(node);
    if (node.type === "CallExpression") calls.push(node);
    if (node.type !== "ObjectPattern") return;
    for (const part of node.properties) {
      if (part.type === "Property" && keyOf(part) === NAME) patterns.add(part.value);
    }
  });
  // After `const { onServer } = world`, each use of that variable is a use of the method.
  for (const pattern of patterns) if (pattern.type !== "Identifier") mentions.add(pattern);
  for (const variable of script.scopes.flatMap(({ variables }) => variables)) {
    // eslint-scope hands back acorn's own nodes, under ESTree's types.
    if (!variable.identifiers.some((declared) => patterns.has(declared as AnyNode))) continue;
    for (const use of variable.references) if (!use.init) mentions.add(use.identifier as AnyNode);
  }
  for (const { callee, arguments: given } of calls) {
    const [work] = given;
    if (!mentions.has(callee) || !work || given.length > 1) continue;
    const isTopLevel = work.type === "Identifier" && script.variableOf(work)?.scope === script.moduleScope;
    if (!isTopLevel && work.type !== "ArrowFunctionExpression" && work.type !== "FunctionExpression")
      continue;
    mentions.delete(callee);
    if (callee.type === "MemberExpression") mentions.delete(callee.property);
    cuts.push(work);
  }
  return { cuts, unstrippable: [...mentions] };
}
