import type { AnyNode, CallExpression, Identifier, Node } from "acorn";
import { findNodeAt, full } from "acorn-walk";
import { declarationsOf } from "../../../room/sandbox/as-written.ts";
import type { Script } from "../../../room/sandbox/script.ts";
import { contains, isFunction, keyOf, type Range } from "./literals.ts";

/** The calls of `world.onServer` in a script. */
export interface ServerBlocks {
  /** Their arguments, and the local declarations that only those use. */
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

const EFFECTS = /^((Call|New|Assignment|Update|Yield|Await|TaggedTemplate|Class)Expression|SpreadElement)$/;

/** The name that a statement declares, if it does nothing else. */
function plainlyDeclared(statement: AnyNode): Identifier | undefined {
  if (statement.type === "FunctionDeclaration") return statement.id ?? undefined;
  const [only, ...others] = statement.type === "VariableDeclaration" ? statement.declarations : [];
  if (only?.id.type !== "Identifier" || !only.init || others.length > 0) return undefined;
  const hasEffect = (type: string, node: Node): boolean =>
    EFFECTS.test(type) || Object(node).operator === "delete";
  return isFunction(only.init) || !findNodeAt(only.init, undefined, undefined, hasEffect)
    ? only.id
    : undefined;
}

/** Adds to `cuts` the constants and functions, declared inside a function, that only code in `cuts` uses. */
function cutLocals(script: Script, cuts: Range[]): void {
  const variables = new Map(
    script.scopes
      .filter((scope) => scope !== script.moduleScope)
      .flatMap((scope) =>
        scope.variables.map((variable) => [declarationsOf(variable)[0], variable] as const),
      ),
  );
  const locals = new Map<Node, Range[]>();
  full(script.program, (node) => {
    for (const statement of node.type === "BlockStatement" ? node.body : []) {
      const name = plainlyDeclared(statement);
      const uses = (name && variables.get(name)?.references) ?? [];
      // eslint-scope hands back acorn's own nodes, under ESTree's types.
      const outside = uses.map((use) => use.identifier as AnyNode).filter((use) => !contains(statement, use));
      if (outside.length > 0) locals.set(statement, outside);
    }
  });
  for (let size = 0; size < cuts.length; ) {
    size = cuts.length;
    for (const [statement, uses] of locals) {
      if (uses.every((use) => cuts.some((cut) => contains(cut, use))) && locals.delete(statement))
        cuts.push(statement);
    }
  }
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
    if (!declarationsOf(variable).some((declared) => patterns.has(declared))) continue;
    // eslint-scope hands back acorn's own nodes, under ESTree's types.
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
  if (cuts.length > 0) cutLocals(script, cuts);
  return { cuts, unstrippable: [...mentions] };
}
