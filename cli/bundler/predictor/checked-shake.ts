import type { AnyNode } from "acorn";
import type { Variable } from "eslint-scope";
import type { GameCode } from "../game-code.ts";
import { isAuthors } from "../line-table.ts";
import { constantValueOf, contains, keyOf, type Range, refuseAt, startOf, unfrozen } from "./literals.ts";
import { isAlike, isPlainData, type LoadedValues, loadValues } from "./loaded-values.ts";
import type { Pruning } from "./prune.ts";
import { Shaken } from "./shake.ts";

/*
 * A statement that reads a shared map may change it, and then clients need it; or it may place the treasure, and then
 * they must not get it. The code alone does not always tell, so the game is loaded with and without such statements.
 */

/** The variables that the shaken script leaves with other values than the whole one does. */
function findChanged(
  { script, wasm }: GameCode,
  whole: LoadedValues,
  { root, links }: Pruning,
  shaken: Shaken,
): Variable[] {
  const pruned = new Set([root, ...links].map((link) => script.variableOf(link)));
  const variables = [...whole.keys()].filter(
    (variable) => shaken.live.has(variable) && !pruned.has(variable),
  );
  /** Of an object that lost properties, only those that are left count. */
  const isKept = (node: AnyNode | undefined, before: unknown, after: unknown): boolean => {
    const literal = unfrozen(script, node);
    if (literal?.type !== "ObjectExpression" || !shaken.cuts.some((cut) => contains(literal, cut)))
      return isAlike(before, after);
    return Object.entries(Object(after)).every(([name, part]) =>
      isKept(
        Object(literal.properties.findLast((each) => keyOf(each) === name)).value,
        Object(before)[name],
        part,
      ),
    );
  };
  const shipped = loadValues(shaken.script, variables, wasm);
  return variables.filter(
    (variable) => !isKept(constantValueOf(variable), whole.get(variable), shipped.get(variable)),
  );
}

/**
 * Shakes a pruned game, and proves that the author's variables still come out the same. Those that do not get back
 * every statement that may change them. `vet` sees each attempt before it is loaded.
 */
export function checkedShake(
  dir: string,
  game: GameCode,
  pruning: Pruning,
  cuts: Range[],
  vet: (shaken: Shaken) => void,
): Shaken {
  const { script, wasm } = game;
  const authors = script.moduleScope.variables.filter(
    (variable) =>
      variable.defs.length > 0 && isAuthors(dir, script.originAt(startOf(variable))?.file ?? "<stdin>"),
  );
  const whole = loadValues(script, authors, wasm);
  const plain = new Set(authors.filter((variable) => isPlainData(whole.get(variable))));
  const inert = new Set(plain);
  for (;;) {
    const shaken = new Shaken(script, pruning.root, [...pruning.cuts, ...cuts], plain, inert);
    vet(shaken);
    let changed: Variable[];
    try {
      changed = findChanged(game, whole, pruning, shaken);
    } catch {
      // It missed something as it loaded. If it still does with all that it may need, the predictor's own load says why.
      if (inert.size === 0) return shaken;
      inert.clear();
      continue;
    }
    if (changed.filter((variable) => inert.delete(variable)).length > 0) continue;
    if (changed.length === 0) return shaken;
    // What is drawn at random differs on a client anyway, and the predictor says so.
    const redrawn = loadValues(script, changed, wasm, 2);
    const wrong = changed.find((variable) => isAlike(redrawn.get(variable), whole.get(variable)));
    if (!wrong) return shaken;
    refuseAt(
      script,
      { start: startOf(wrong) },
      `predicted code needs ${game.names[wrong.name] ?? wrong.name}, but code that clients do not get changes it as the game loads; change it by its own name, or let the two share nothing that changes, such as a seeded generator`,
    );
  }
}
