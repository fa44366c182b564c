import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { Description } from "../abi/description.ts";
import type { FieldValues, Origin } from "../abi/seed.ts";
import { pack } from "../exact-json.ts";
import { hashText } from "../hash.ts";
import { withSortedKeys } from "../sorted-keys.ts";
import { readRequestFields, requireFinite } from "./input.ts";

const KEY_BYTES = 32;
/** A seeded world starts within the year from this time on. */
const FIRST_START = Date.UTC(2026, 0, 1);
const YEAR_MS = 365 * 24 * 3600 * 1000;

/** A room's options with every declared field, or `invalid-request`. A game that declares none has none. */
export function readOptions(
  { options }: Pick<Description, "options">,
  sent: unknown = {},
): FieldValues | undefined {
  const values = readRequestFields(options, sent, "options");
  requireFinite(options ?? {}, values, "options", "invalid-request");
  return options && values;
}

/** An option's value as a text that is equal for equal values, whatever the order of their keys. */
export function optionText(value: unknown): string {
  return JSON.stringify(pack(value), withSortedKeys);
}

/** The origin of a live world that starts at `now`. Nobody can guess its keys. */
export function randomOrigin(now: number, options?: FieldValues): Origin {
  const newKey = (): string => bytesToHex(randomBytes(KEY_BYTES));
  return { key: newKey(), loadSeed: newKey(), startTime: Math.round(now), ...(options && { options }) };
}

/** The origin that a `--seed` stands for. Equal seeds give equal worlds. */
export function seededOrigin(seed: number, options?: FieldValues): Origin {
  const startOffset = Number.parseInt(hashText(`start time ${seed}`).slice(0, 12), 16) % YEAR_MS;
  return {
    key: hashText(`key ${seed}`),
    loadSeed: hashText(`load seed ${seed}`),
    startTime: FIRST_START + startOffset,
    ...(options && { options }),
  };
}
