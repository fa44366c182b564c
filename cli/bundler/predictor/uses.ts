import type { AnyNode, Identifier, Statement } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { Variable } from "eslint-scope";
import { declarationsOf } from "../../../room/sandbox/as-written.ts";
import { calleeName, type Script } from "../../../room/sandbox/script.ts";
import { constantValueOf, isDeclaredIn, isFunction, keyOf } from "./literals.ts";

const MUTATORS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
/** Calls that change their first argument. */
const DEFINERS = /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|defineProperty))$/;
/** esbuild's helpers that finish the declaration of their first argument. */
const FINISHERS = /^__(name|export|reExport|publicField|privateAdd|decorateClass)$/;
const FRESH = ["ArrayExpression", "ObjectExpression", "NewExpression"];

/** A use of a top-level variable or, without `variable`, of a global. */
export interface Use {
  node: Identifier;
  variable: Variable | undefined;
  kind: "call" | "change" | "read";
  /** The parts that it reaches for, by the names that lead to each, as in `rules.tank.speed` or `const { move } = rules`. */
  parts: string[][];
  /** It is reached as its statement runs, and not only when a function in it is called later. */
  atLoad: boolean;
}

/** A top-level statement. */
export interface Unit {
  statement: Statement;
  declares: Variable[];
  uses: Use[];
  /** Whether its code changes an object that it may have been handed: as an argument, or as `this`. */
  changesGiven: boolean;
  /** The names of its functions that change a variable of a function around them, as a registry's `define` does. */
  closureChangers: string[];
}

/** `path` leads from a statement to an identifier, or to `this`. */
function kindOfUse(script: Script, path: AnyNode[]): Use["kind"] {
  let at = path.length - 1;
  while (path[at - 1]?.type === "MemberExpression" && Object(path[at - 1]).object === path[at]) at--;
  // The parts of a destructuring assignment are its targets.
  while (/^(ArrayPattern|RestElement)$/.test(path[at - 1]?.type ?? "")) at--;
  const [parent, chain] = [path[at - 1], path[at]];
  if (
    parent?.type === "UpdateExpression" ||
    (parent?.type === "UnaryExpression" && parent.operator === "delete")
  )
    return "change";
  if (parent?.type === "AssignmentExpression" && parent.left === chain) return "change";
  if (parent?.type !== "CallExpression" && parent?.type !== "NewExpression") return "read";
  if (parent.callee === chain) return MUTATORS.test(keyOf(chain) ?? "") ? "change" : "call";
  const callee = script.code.slice(parent.callee.start, parent.callee.end);
  return parent.arguments[0] === chain && DEFINERS.test(callee) ? "change" : "read";
}

/** Whether every function on the path is called at once, by itself or by a method such as `forEach`. */
function runsAtLoad(path: AnyNode[]): boolean {
  return path.every((node, index) => {
    const parent = path[index - 1];
    if (!isFunction(node)) return true;
    return (
      parent?.type === "CallExpression" &&
      (parent.callee === node || parent.callee.type === "MemberExpression")
    );
  });
}

/** `path` leads from a statement to a value that the `names` have reached so far. */
function partsReached(path: AnyNode[], names: string[] = []): Use["parts"] {
  const [parent, node] = path.slice(-2);
  const name = parent?.type === "MemberExpression" && parent.object === node ? keyOf(parent) : undefined;
  if (name !== undefined) return partsReached(path.slice(0, -1), [...names, name]);
  const pattern = parent?.type === "VariableDeclarator" ? parent.id : undefined;
  const keys = pattern?.type === "ObjectPattern" ? pattern.properties.map(keyOf) : [undefined];
  return keys.map((key) => (key === undefined ? names : [...names, key]));
}

/** The name of the outermost function on a path that `variable` is declared outside of. */
function closureOver(variable: Variable, path: AnyNode[]): string | undefined {
  const at = path.findIndex((node) => isFunction(node) && !isDeclaredIn(node, variable));
  return keyOf(path[at - 1]) ?? Object(path[at]).id?.name ?? Object(path[at - 1]).id?.name;
}

function unitOf(script: Script, statement: Statement, globals: Set<unknown>): Unit {
  const unit: Unit = { statement, declares: [], uses: [], changesGiven: false, closureChangers: [] };
  fullAncestor(statement, (node, _state, path) => {
    if (node.type !== "Identifier" && node.type !== "ThisExpression") return;
    const variable = node.type === "Identifier" ? script.variableOf(node) : undefined;
    const [kind, parent] = [kindOfUse(script, path), path.at(-2)];
    const isObject = parent?.type === "MemberExpression" && parent.object === node;
    if (node.type === "Identifier" && (globals.has(node) || variable?.scope === script.moduleScope)) {
      // A variable's own name, where it is declared, uses nothing.
      if (variable && declarationsOf(variable).some(({ start }) => start === node.start)) return;
      unit.uses.push({
        node,
        variable,
        kind,
        parts: partsReached(path),
        atLoad: runsAtLoad(path),
      });
    } else if (kind === "change") {
      if (isObject || parent?.type === "CallExpression")
        unit.changesGiven ||= !FRESH.includes(constantValueOf(variable)?.type ?? "");
      const changer = variable && closureOver(variable, path);
      if (changer) unit.closureChangers.push(changer);
    }
  });
  const call = statement.type === "ExpressionStatement" ? statement.expression : undefined;
  const [finished] =
    call?.type === "CallExpression" && FINISHERS.test(calleeName(call) ?? "") ? call.arguments : [];
  const variable = finished?.type === "Identifier" ? script.variableOf(finished) : undefined;
  if (variable) {
    unit.declares.push(variable);
    unit.uses = unit.uses.filter(({ node }) => node !== finished);
  }
  return unit;
}

/** A script's top-level statements, but for the bundle's closing `return`. */
export function unitsOf(script: Script): Unit[] {
  const globals = new Set(script.moduleScope.through.map(({ identifier }) => identifier));
  const units = script.statements.slice(0, -1).map((statement) => unitOf(script, statement, globals));
  for (const variable of script.moduleScope.variables) {
    for (const { start } of declarationsOf(variable)) {
      units.findLast(({ statement }) => statement.start <= start)?.declares.push(variable);
    }
  }
  return units;
}
