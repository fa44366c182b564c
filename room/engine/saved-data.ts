import type { FieldDescription, FieldDescriptions } from "../abi/description.ts";
import { SPECTATOR } from "../abi/frame.ts";
import type { FieldValues } from "../abi/seed.ts";
import type { SaveOperation } from "../abi/simulation.ts";
import type { SavedData } from "../abi/snapshot.ts";
import { exactBytes } from "../exact-json.ts";
import { freezeDeep } from "../freeze.ts";
import { KB, MAX_FORMER_PLAYERS, MAX_SAVED_BYTES } from "../limits.ts";
import { renameFields } from "./migration.ts";
import { readStoredValue, readStoredValues } from "./stored-values.ts";
import { checkBounds, copyAs, Misfit, showValue } from "./values.ts";

/** What one call of `world.save` asks for. */
export type SaveChanges = Omit<SaveOperation, "tick" | "player">;

/** By verb, in the order they apply. Only numbers meet numbers and bigints meet bigints, so one signature serves. */
const VERBS = {
  set: (_current: number, given: number): number => given,
  add: (current: number, given: number): number => current + given,
  // biome-ignore lint/complexity/useMathMinMax: Math.max refuses bigints.
  max: (current: number, given: number): number => (given > current ? given : current),
  // biome-ignore lint/complexity/useMathMinMax: so does Math.min.
  min: (current: number, given: number): number => (given < current ? given : current),
};

// Its keys are those of the literal above.
const VERB_NAMES = Object.keys(VERBS) as (keyof typeof VERBS)[];

/**
 * A player's values after one operation, which the engine has checked. The engine and the platform's store
 * both use this, so that they agree. A field that `values` lacks starts from its default.
 */
export function applySave(fields: FieldDescriptions, values: FieldValues, changes: SaveChanges): FieldValues {
  const stored = renameFields(values, fields);
  const before = (name: string): unknown =>
    fields[name] ? readStoredValue(fields[name], stored, name, "saved", () => {}) : stored[name];
  const changed = new Map<string, unknown>();
  for (const verb of VERB_NAMES) {
    for (const [name, given] of Object.entries(changes[verb] ?? {})) {
      const current = verb === "set" ? given : (changed.get(name) ?? before(name));
      // See VERBS.
      changed.set(name, VERBS[verb](current as number, given as number));
    }
  }
  return { ...stored, ...Object.fromEntries(changed) };
}

function entriesOf(value: unknown, expected: string): [string, unknown][] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new TypeError(`save takes ${expected}, but got ${showValue(value)}`);
  }
  return Object.entries(value).filter(([, part]) => part !== undefined);
}

function readOperand(fields: FieldDescriptions, verb: string, name: string, given: unknown): unknown {
  const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
  if (!field) {
    throw new TypeError(
      `saved has no field ${showValue(name)}; it has ${Object.keys(fields).join(", ") || "none"}`,
    );
  }
  if (verb !== "set" && !["number", "int", "bigint"].includes(field.type)) {
    throw new TypeError(`${verb} is for numbers, but saved.${name} is a ${field.type}; use set`);
  }
  const operand = copyAs(field.type, given, `saved.${name}`);
  // It would stay in the player's data for good.
  if (typeof operand === "number" && !Number.isFinite(operand) && verb !== "set") {
    throw new Misfit(`${verb} takes a finite number for saved.${name}, but got ${operand}`);
  }
  return operand;
}

/** A copy of what the game passed to `world.save`, or an error that says what is wrong with it. */
function readChanges(fields: FieldDescriptions, changes: unknown): SaveChanges {
  const verbs = entriesOf(changes, "changes such as { add: { wins: 1 } }").map(([verb, operands]) => {
    if (!Object.hasOwn(VERBS, verb)) {
      throw new TypeError(`save has no operation ${showValue(verb)}; it has ${VERB_NAMES.join(", ")}`);
    }
    const given = entriesOf(operands, `an object of fields for ${verb}`);
    return [
      verb,
      Object.fromEntries(given.map(([name, value]) => [name, readOperand(fields, verb, name, value)])),
    ];
  });
  return Object.fromEntries(verbs);
}

function isWithinBounds(field: FieldDescription, value: unknown): boolean {
  try {
    checkBounds(field, value, "");
    return true;
  } catch {
    return false;
  }
}

function checkResult(fields: FieldDescriptions, before: FieldValues, after: FieldValues): void {
  for (const [name, field] of Object.entries(fields)) {
    if (Object.is(after[name], before[name])) continue;
    copyAs(field.type, after[name], `saved.${name}`);
    // Two rooms may together have spent a balance below its bound, which is no fault of this one.
    if (isWithinBounds(field, before[name])) checkBounds(field, after[name], `saved.${name}`);
  }
}

function checkSize(values: FieldValues): void {
  const bytes = exactBytes(values);
  if (bytes <= MAX_SAVED_BYTES) return;
  throw new RangeError(
    `a player's saved data would be ${Math.ceil(bytes / KB)} KB, over the limit of ${MAX_SAVED_BYTES / KB} KB`,
  );
}

/** The saved data of a world's players, and of those who left last. It holds nothing for a game that declares none. */
export class SavedTable {
  /** Replaced, never changed, so that a reader can tell a change by identity. */
  entries: readonly SavedData[] = [];
  readonly #fields: FieldDescriptions | undefined;

  constructor(fields: FieldDescriptions | undefined) {
    this.#fields = fields;
  }

  /** Takes in a player's stored values. Without any, one who comes back keeps this session's. */
  add(
    player: string,
    bot: boolean,
    stored: FieldValues | undefined,
    onMisfit: (message: string) => void,
  ): void {
    if (!this.#fields) return;
    const values = readStoredValues(
      this.#fields,
      stored ?? this.#find(player)?.values ?? {},
      "saved",
      onMisfit,
    );
    this.#moveToEnd({ player, bot, values });
  }

  /** Keeps a leaver's data, since a bullet may still score for them, and forgets the earliest leavers'. */
  retire(player: string, isPresent: (player: string) => boolean): void {
    const entry = this.#find(player);
    if (!entry) return;
    this.#moveToEnd(entry);
    const forgotten = this.entries.filter(({ player }) => !isPresent(player)).slice(0, -MAX_FORMER_PLAYERS);
    this.entries = this.entries.filter((kept) => !forgotten.includes(kept));
  }

  /** A spectator has the defaults. */
  valuesOf(player: string): Readonly<FieldValues> {
    if (this.#fields && player !== SPECTATOR) return this.#require(player).values;
    return readStoredValues(this.#fields ?? {}, {}, "saved", () => {});
  }

  /** Applies all of the changes or, if it throws, none. Gives what is to be stored, which for a bot is nothing. */
  save(player: string, given: unknown): SaveChanges | undefined {
    const fields = this.#fields;
    if (!fields) throw new TypeError("the game declares no saved fields; add saved: { … } to its defineGame");
    const entry = this.#require(player);
    const changes = readChanges(fields, given);
    const values = applySave(fields, entry.values, changes);
    checkResult(fields, entry.values, values);
    if (changes.set) checkSize(values);
    this.entries = this.entries.map((other) =>
      other === entry ? { ...entry, values: freezeDeep(values) } : other,
    );
    return entry.bot ? undefined : changes;
  }

  #find(player: string): SavedData | undefined {
    return this.entries.find((entry) => entry.player === player);
  }

  #require(player: string): SavedData {
    const entry = this.#find(player);
    if (entry) return entry;
    throw new TypeError(
      `there is no saved data for ${showValue(player)}, who is neither a player nor among the last ${MAX_FORMER_PLAYERS} to leave`,
    );
  }

  #moveToEnd(entry: SavedData): void {
    this.entries = [...this.entries.filter(({ player }) => player !== entry.player), entry];
  }
}
