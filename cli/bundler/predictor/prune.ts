import type { AnyNode, Identifier, Node, Property } from "acorn";
import { calleeName, type Script } from "../../../room/sandbox/script.ts";
import { constantValueOf, keyOf, namespaceOf, type Range, rangeOf, refuseAt, unfrozen } from "./literals.ts";

/** What clients get of a declaration, besides `onInput`. */
export interface Wanted {
  systems: string[];
  /** Whether those are all that the game has. */
  allSystems: boolean;
  resources: string[];
  allResources: boolean;
}

/** A game's declaration, and what to cut from it so that only its predicted code is left. */
export interface Pruning {
  /** The top-level variable that holds the declaration. */
  root: Identifier;
  cuts: Range[];
  /** The uses of variables through which what was cut is reached. Predicted code may have no others. */
  links: Identifier[];
}

/** The properties of an object, those of spread objects included, and the first node that hides some. */
interface Contents {
  properties: Property[];
  opaque?: Node | undefined;
}

/** The objects that `test ? a : b` or `test && a` may give. */
function branchesOf(node: AnyNode): AnyNode[] | undefined {
  if (node.type === "ConditionalExpression") return [node.consequent, node.alternate];
  return node.type === "LogicalExpression" && node.operator === "&&" ? [node.right] : undefined;
}

/** The variable that esbuild's getter gives for the entry's default export. */
function defaultExport(script: Script): AnyNode | undefined {
  const last = script.statements.at(-1);
  const call = last?.type === "ReturnStatement" ? last.argument : undefined;
  const [exports] = call?.type === "CallExpression" ? call.arguments : [];
  const getters = exports?.type === "Identifier" ? namespaceOf(script, exports) : undefined;
  const parts = getters?.type === "ObjectExpression" ? getters.properties : [];
  return Object(parts.find((part) => keyOf(part) === "default")).value?.body;
}

/** Finds a game's `defineGame` literal, and prunes it to `onInput` and what is wanted. */
export function pruneDeclaration(script: Script, wanted: Wanted): Pruning {
  const cuts: Range[] = [];
  const links: Identifier[] = [];
  /** Properties that are there only if a condition holds, and so may not replace an earlier one. */
  const conditional = new Set<Property>();

  function cannotPrune(node: Node, problem: string): never {
    refuseAt(script, node, `with predict, the build must tell which code to send to clients, but ${problem}`);
  }

  /** Follows top-level constants, imports and `Object.freeze` to the value that they give. */
  function resolve(node: AnyNode, path: Identifier[]): AnyNode {
    const inner = unfrozen(script, node);
    if (inner && inner !== node) return resolve(inner, path);
    if (node.type !== "Identifier" || path.includes(node)) return node;
    const variable = script.variableOf(node);
    const value =
      variable?.scope === script.moduleScope && (namespaceOf(script, node) ?? constantValueOf(variable));
    if (!value) return node;
    path.push(node);
    return resolve(value, path);
  }

  function contentsOf(node: AnyNode, path: Identifier[]): Contents {
    const literal = resolve(node, path);
    const branches = branchesOf(literal);
    if (branches) {
      const properties = branches.flatMap((branch) => contentsOf(branch, path).properties);
      for (const property of properties) conditional.add(property);
      return { properties, opaque: node };
    }
    if (literal.type !== "ObjectExpression") return { properties: [], opaque: node };
    const parts = literal.properties.map(
      (part): Contents =>
        part.type === "SpreadElement"
          ? contentsOf(part.argument, path)
          : { properties: [part], opaque: keyOf(part) === undefined ? part : undefined },
    );
    return {
      properties: parts.flatMap((part) => part.properties),
      opaque: parts.find((part) => part.opaque)?.opaque,
    };
  }

  /** Cuts the properties that are not named, and those that a later one replaces. Gives the rest. */
  function prune(node: AnyNode, label: string, names: string[], keepsAll: boolean): Property[] {
    const path: Identifier[] = [];
    const { properties, opaque } = contentsOf(node, path);
    if (opaque && !keepsAll) {
      cannotPrune(
        opaque,
        `${label} is put together as the game loads; write it as an object literal with plain names, or spread such literals into it`,
      );
    }
    // A computed name may be any of those that are wanted.
    const kept = [...names, undefined].flatMap((name) => {
      const named = properties.filter((part) => keyOf(part) === name);
      const lastCertain = name === undefined ? 0 : named.findLastIndex((part) => !conditional.has(part));
      return named.slice(Math.max(0, lastCertain));
    });
    const dropped = properties.filter((part) => !kept.includes(part));
    cuts.push(...dropped.map((part) => rangeOf(script, part)));
    if (dropped.length > 0) links.push(...path);
    return kept;
  }

  const exported = defaultExport(script);
  const call = exported && resolve(exported, links);
  const isDefinition = call?.type === "CallExpression" && /^defineGame\d*$/.test(calleeName(call) ?? "");
  const literal = isDefinition ? call.arguments[0] : call?.type === "ObjectExpression" && call;
  if (exported?.type !== "Identifier" || !literal) {
    cannotPrune(
      call ?? script.program,
      "the default export is not a plain defineGame({ … }) at the top level of a file",
    );
  }
  if (isDefinition) cuts.push(call.callee);
  const parts = ["onInput", ...(["systems", "resources"] as const).filter((part) => wanted[part].length > 0)];
  for (const part of prune(literal, "the declaration", parts, false)) {
    if (keyOf(part) === "systems") prune(part.value, "systems", wanted.systems, wanted.allSystems);
    if (keyOf(part) === "resources") prune(part.value, "resources", wanted.resources, wanted.allResources);
  }
  return { root: exported, cuts, links };
}
