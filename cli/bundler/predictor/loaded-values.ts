import { inspect } from "node:util";
import type { Variable } from "eslint-scope";
import type { Linkage } from "../../../room/engine/pinned/linkage.ts";
import { pinnedRuntime } from "../../../room/engine/pinned/runtime.ts";
import { seededRandom } from "../../../room/engine/random.ts";
import { replace, Script } from "../../../room/sandbox/script.ts";
import { compileModules, evaluate } from "../../sandbox/node.ts";
import type { GameCode } from "../game-code.ts";
import { linkageText } from "../link.ts";

/** What top-level variables hold once a script's modules have run. */
export type LoadedValues = Map<Variable, unknown>;

const IN_FULL = {
  depth: null,
  maxArrayLength: null,
  maxStringLength: null,
  compact: true,
  breakLength: Infinity,
};
const PLAIN_PROTOTYPES: unknown[] = [null, Object.prototype, Array.prototype, Map.prototype, Set.prototype];

/** Runs a game's script, whole or shaken. `seed` decides what it draws as it loads. */
export function loadValues(
  script: Script,
  variables: Variable[],
  wasm: GameCode["wasm"],
  seed = 1,
): LoadedValues {
  const exports = `return { default: [${variables.map(({ name }) => name)}] };`;
  const probed = new Script(script.code, []).edit(
    script.statements.slice(-1).map((last) => replace(last, exports)),
  );
  const linkage = evaluate<Linkage>(linkageText("", "", { script: probed, names: {} }, probed));
  const random = seededRandom(seed);
  const ambient = { random: () => random.next(), now: () => 0, startTime: seed };
  const values = Object.values(pinnedRuntime(linkage, compileModules(wasm)).instantiate(ambient));
  return new Map(variables.map((variable, index) => [variable, values[index]]));
}

/** Whether all of a value's state is in plain sight: it holds no function, and no instance of a class. */
export function isPlainData(value: unknown): boolean {
  const reached = new Set([value]);
  for (const part of reached) {
    if (typeof part === "function") return false;
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) continue;
    if (!PLAIN_PROTOTYPES.includes(Object.getPrototypeOf(part))) return false;
    const properties = Object.values(Object.getOwnPropertyDescriptors(part));
    for (const { value: inner, get, set } of properties) reached.add(get ?? set ?? inner);
    if (part instanceof Map || part instanceof Set) for (const inner of part) reached.add(inner);
  }
  return true;
}

/** Whether values from two loads are alike. Functions and classes, which each load makes anew, go by their names. */
export function isAlike(a: unknown, b: unknown): boolean {
  return inspect(a, IN_FULL) === inspect(b, IN_FULL);
}
