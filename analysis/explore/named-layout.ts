/* The one grid of an author who names the fields that tell cells apart. */

import type { Description } from "../../room/abi/description.ts";
import { kindsOf } from "../../room/engine/schema.ts";
import { TickreelError } from "../../room/errors.ts";
import type { deriveLayout } from "./derive-layout.ts";
import { familyOf } from "./facts.ts";

const NAMED_FIELD = /^([^./]+)\.([^./]+)((?:\.[^./]+)*)(?:\/(.*))?$/;

function refuse(message: string): never {
  throw new TickreelError("invalid-request", message);
}

/** Reads `runner.pos/2`: a kind, its field or a part of that, and perhaps the size of a cell. */
function parseField(text: string, description: Description): { family: string; size: number } {
  const [, def = "", field = "", inside = "", sizeText] =
    NAMED_FIELD.exec(text) ??
    refuse(`a cell's field is written as runner.key or runner.pos/2, but got "${text}"`);
  const kinds = kindsOf(description);
  const fields = Object.hasOwn(kinds, def) ? kinds[def] : undefined;
  if (!fields) refuse(`the game has no kind ${def}; it has ${Object.keys(kinds).join(", ")}`);
  // Every kind has a count, and every entity an owner.
  if (![...Object.keys(fields), "length", "owner"].includes(field))
    refuse(`${def} has no field ${field}; it has ${Object.keys(fields).join(", ") || "none"}`);
  const size = Number(sizeText ?? 0);
  if (sizeText !== undefined && !(size > 0 && size < Infinity))
    refuse(`the size of a cell is a number above 0, but got "${text}"`);
  return { family: familyOf(`${def}.${field}${inside}`), size };
}

/** Gives what stands in for `deriveLayout`. */
export function namedLayout(names: string[], description: Description): typeof deriveLayout {
  const fields = names.map((name) => parseField(name, description));
  return () => ({
    grids: [{ name: "named", trust: 1, axes: [], fields }],
    restless: new Set(),
    families: new Set(),
    sizes: new Map(),
  });
}
