import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { Script } from "../../../room/sandbox/script.ts";
import { isAuthors } from "../line-table.ts";
import type { DeclaredFunction } from "./declared.ts";
import { constantValueOf, contains, isFunction, keyOf, refuseAt, unfrozen } from "./literals.ts";
import type { Pruning } from "./prune.ts";
import type { Shaken } from "./shake.ts";

/* Refusals for a game whose predicted code would take along something that clients must not get. */

/** Refuses predicted code that uses the declaration, or another object that was pruned. */
export function refuseUseOfPruned(script: Script, { links }: Pruning, shaken: Shaken): void {
  const pruned = new Set(links.map((link) => script.variableOf(link)));
  for (const { node, variable, atLoad } of shaken.uses) {
    if (!variable || !pruned.has(variable) || links.includes(node)) continue;
    const name = node.name.replace(/_(default|exports)\d*$/, "");
    const problem = atLoad
      ? `this uses ${name} as the game loads, but clients get only a part of it; write all of it in one literal`
      : `predicted code uses ${name}, of which clients get only a part; move what it needs into a constant or a function of its own`;
    refuseAt(script, node, problem);
  }
}

/** Whether the code at `offset` is in a top-level function that the shipped code calls, or is what such a factory returns. */
function isCalled(shaken: Shaken, offset: number): boolean {
  const at = { start: offset, end: offset };
  const unit = shaken.units.find(({ statement }) => contains(statement, at));
  const [variable] = unit?.declares ?? [];
  const top = constantValueOf(variable) ?? unit?.statement;
  if (!top || !isFunction(top)) return false;
  let isInTable = false;
  fullAncestor(top, (found, _state, ancestors) => {
    isInTable ||= isFunction(found) && contains(found, at) && ancestors.at(-2)?.type === "Property";
  });
  return !isInTable && shaken.uses.some((use) => use.variable === variable && use.kind === "call");
}

/** Refuses a system or hook that was cut from the declaration, but would ship all the same. */
export function refuseUnpredicted(
  script: Script,
  shaken: Shaken,
  functions: DeclaredFunction[],
  shipped: string[],
): void {
  const isShipped = ({ label }: DeclaredFunction): boolean => shipped.includes(label);
  // One factory may have made both a predicted system and another.
  const shared = new Set(functions.filter(isShipped).flatMap(({ offsets }) => offsets));
  for (const { label, offsets } of functions.filter((declared) => !isShipped(declared))) {
    const [offset] = offsets;
    if (offset === undefined || !offsets.every((each) => shaken.ships(each))) continue;
    if (shared.has(offset) || isCalled(shaken, offset)) continue;
    const problem = `${label} is not predicted, but it is written inside, or held by, something that predicted code needs, so clients would get it; make it a top-level function that only the declaration names`;
    refuseAt(script, { start: offset }, problem);
  }
}

/** Refuses a hidden field's declaration, or a constant with text in it that is its default, where either would ship. */
export function refuseHiddenDefaults(dir: string, script: Script, shaken: Shaken): void {
  /** Follows constants and their properties to what is written out. */
  const resolved = (node: AnyNode | undefined): AnyNode | undefined => {
    if (node?.type === "Identifier") return unfrozen(script, constantValueOf(script.variableOf(node)));
    if (node?.type !== "MemberExpression") return node;
    const holder = resolved(node.object);
    const parts = holder?.type === "ObjectExpression" && keyOf(node) ? holder.properties : [];
    return resolved(Object(parts.find((part) => keyOf(part) === keyOf(node))).value);
  };
  for (const { statement } of shaken.units) {
    fullAncestor(statement, (call) => {
      if (call.type !== "CallExpression" || call.callee.type !== "MemberExpression") return;
      const [initial, given] = call.arguments;
      const options = resolved(given);
      const option =
        options?.type === "ObjectExpression" && options.properties.find((part) => keyOf(part) === "visible");
      const visible: unknown = Object(resolved(Object(option).value)).value;
      if (visible !== "none" && visible !== "owner") return;
      if (!isAuthors(dir, script.originAt(call.start)?.file ?? "")) return;
      if (shaken.ships(call.start)) {
        refuseAt(
          script,
          call,
          "predicted code would take this hidden field's declaration to clients, with its default; keep the fields apart from what it uses",
        );
      }
      const value = visible === "none" ? resolved(initial) : undefined;
      if (value && /["'`]/.test(script.code.slice(value.start, value.end)) && shaken.ships(value.start)) {
        refuseAt(
          script,
          call,
          `${script.code.slice(initial?.start, initial?.end)} is this hidden field's default, but predicted code would take it to clients; use it only inside world.onServer, or in a system that is not predicted. If it is no secret, write the default out`,
        );
      }
    });
  }
}
