import type { AnyNode, Identifier, Node } from "acorn";
import type { Variable } from "eslint-scope";
import { TickreelError } from "../../../room/errors.ts";
import { declarationsOf } from "../../../room/sandbox/as-written.ts";
import { calleeName, type Script } from "../../../room/sandbox/script.ts";

/** A stretch of a script. */
export type Range = Pick<Node, "start" | "end">;

export function contains(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** Where a variable's name stands in its declaration. */
export function startOf(variable: Variable): number {
  return declarationsOf(variable)[0]?.start ?? 0;
}

export function isDeclaredIn({ start, end }: Range, variable: Variable): boolean {
  return start <= startOf(variable) && startOf(variable) < end;
}

export function isFunction({ type }: AnyNode): boolean {
  return (
    type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression"
  );
}

/** Stops the build, naming the place of `node`. */
export function refuseAt(script: Script, node: Pick<Node, "start">, problem: string): never {
  throw new TickreelError("build-failed", `${script.placeOf(node.start)}${problem}`);
}

/** What a variable was declared with, if it is never assigned again. */
export function constantValueOf(variable: Variable | undefined): AnyNode | undefined {
  const [definition, ...others] = variable?.defs ?? [];
  // eslint-scope hands back acorn's own nodes, under ESTree's types.
  const node = definition?.node as AnyNode | undefined;
  const isConstant = others.length === 0 && variable?.references.every((use) => use.init || !use.isWrite());
  return isConstant && node?.type === "VariableDeclarator" && node.id.type === "Identifier"
    ? (node.init ?? undefined)
    : undefined;
}

/** What `Object.freeze(…)` is given, and any other node as it is. */
export function unfrozen({ code }: Script, node: AnyNode | undefined): AnyNode | undefined {
  const isFreeze =
    node?.type === "CallExpression" && code.slice(node.callee.start, node.callee.end) === "Object.freeze";
  return isFreeze ? node.arguments[0] : node;
}

/** The name of a property, or of the one that an expression reads, if it is written out. */
export function keyOf(node: AnyNode | undefined): string | undefined {
  if (node?.type !== "Property" && node?.type !== "MemberExpression") return undefined;
  const key = node.type === "Property" ? node.key : node.property;
  if (key.type === "Literal") return String(key.value);
  return !node.computed && key.type === "Identifier" ? key.name : undefined;
}

/** A property, with the comma after it. */
export function rangeOf({ code }: Script, { start, end }: Range): Range {
  const [comma = ""] = /^\s*,/.exec(code.slice(end, end + 100)) ?? [];
  return { start, end: end + comma.length };
}

/** The object of getters with which esbuild fills a module's namespace. */
export function namespaceOf(script: Script, name: Identifier): AnyNode | undefined {
  for (const statement of script.statements) {
    const call = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    if (call?.type !== "CallExpression" || calleeName(call) !== "__export") continue;
    const [target, getters] = call.arguments;
    if (target?.type === "Identifier" && script.variableOf(target) === script.variableOf(name))
      return getters;
  }
  return undefined;
}
