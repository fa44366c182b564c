import { MAX_TICK_RATE } from "../abi/constants.ts";
import type { Description, FieldDescription, FieldDescriptions, FieldType } from "../abi/description.ts";
import { messageOf, TickreelError } from "../errors.ts";
import { MAX_KEEP_DAYS } from "../limits.ts";
import { NAME_PATTERN } from "../names.ts";
import type { Game } from "./game.ts";
import { columnsOf, GLOBALS } from "./schema.ts";
import { copyAs, showValue } from "./values.ts";

const DEFAULTS = { keyframeSeconds: 30, maxPlayers: 16, reconnectSeconds: 30 };
const HOOKS = ["setup", "onJoin", "onLeave", "onInput", "onWake", "visible", "bot"] as const;
const GROUPS = ["entities", "globals", "tunables", "inputs", "resources", "systems", "invariants"];
const OPTIONAL_PARTS = ["options", "saved", "spectators", "sleep", "idleSeconds", "rewind", "predict"];
const SLEEP_DEFAULTS = { afterSeconds: 2, keepDays: 30 };
/** What a game may have. */
export const PARTS: readonly string[] = [
  "name",
  "tickRate",
  ...Object.keys(DEFAULTS),
  ...GROUPS,
  ...OPTIONAL_PARTS,
  ...HOOKS,
];

/** A dataset's folders add the last two to every table. */
const SHARED_COLUMNS = ["session", "tick", "game_slug", "played_on"];
const STATE_COLUMNS = [...SHARED_COLUMNS, "def", "id", "owner"];
const INPUT_COLUMNS = [...SHARED_COLUMNS, "player", "type", "bot"];

const BOUNDS = ["min", "max"];
const OPTIONS: Record<FieldType, string[]> = {
  number: [...BOUNDS, "smooth", "finite"],
  int: [...BOUNDS, "smooth"],
  bigint: BOUNDS,
  boolean: [],
  string: ["maxLength"],
  vec2: [...BOUNDS, "smooth", "finite"],
  vec3: [...BOUNDS, "smooth", "finite"],
  json: ["maxLength", "finite"],
};

const OPTION_RULES: Record<string, (value: unknown) => boolean> = {
  min: (value) => typeof value === "bigint" || (typeof value === "number" && !Number.isNaN(value)),
  max: (value) => typeof value === "bigint" || (typeof value === "number" && !Number.isNaN(value)),
  maxLength: (value) => Number.isSafeInteger(value) && Number(value) >= 0,
  smooth: (value) => typeof value === "boolean" || value === "angle",
  finite: (value) => typeof value === "boolean",
  visible: (value) => value === "all" || value === "owner" || value === "none",
  was: (value) => [value].flat().every((name) => typeof name === "string" && name !== ""),
};

function refuse(message: string): never {
  throw new TickreelError("invalid-game", message);
}

/** The named parts of one group, such as the systems, each as `read` gives it. */
function readGroup<T>(
  group: unknown,
  label: string,
  read: (part: unknown, name: string) => T,
): Record<string, T> {
  if (typeof group !== "object" || group === null || Array.isArray(group)) {
    refuse(`${label} must be an object of named parts, but got ${showValue(group)}`);
  }
  const parts = Object.entries(group).map(([name, part]): [string, T] => {
    if (name === "" || name === "__proto__")
      refuse(`${label} has a part named "${name}"; choose another name`);
    return [name, read(part, name)];
  });
  return Object.fromEntries(parts);
}

function describeField(declared: unknown, label: string): FieldDescription {
  // Whatever was passed, the checks below leave only a real field.
  const { type, default: initial, ...options } = Object(declared) as FieldDescription;
  if (!Object.hasOwn(OPTIONS, type)) {
    refuse(`${label} must be a field, such as field.number(), but got ${showValue(declared)}`);
  }
  const allowed = [...OPTIONS[type], "visible", "was"];
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [option, value] of given) {
    if (!allowed.includes(option))
      refuse(`${label} has the option ${option}; a ${type} takes ${allowed.join(", ")}`);
    if (!OPTION_RULES[option]?.(value)) refuse(`${label} cannot have ${option}: ${showValue(value)}`);
  }
  if ((options.min ?? Number.NaN) > (options.max ?? Number.NaN)) refuse(`${label} has a min above its max`);
  try {
    return { type, default: copyAs(type, initial, `the default of ${label}`), ...Object.fromEntries(given) };
  } catch (error) {
    refuse(messageOf(error));
  }
}

function describeFields(fields: unknown, label: string): FieldDescriptions {
  const described = readGroup(fields, label, (field, name) => describeField(field, `${label}.${name}`));
  const taken = new Set([...Object.keys(described), "id", "def", "owner"]);
  for (const [name, { was = [] }] of Object.entries(described)) {
    for (const old of [was].flat()) {
      if (taken.has(old))
        refuse(`${label}.${name} cannot have was: ${showValue(old)}, since that name is still in use`);
      taken.add(old);
    }
  }
  return described;
}

/** All the sets share one table, and SQL does not tell its columns apart by case. */
function checkColumns(sets: Record<string, FieldDescriptions>, reserved: string[]): void {
  const taken = new Map<string, { label: string; name: string; type: FieldType }>();
  const fields = Object.entries(sets).flatMap(([set, members]) =>
    Object.entries(members).map(([name, field]) => ({ label: `${set}.${name}`, name, field })),
  );
  for (const { label, name, field } of fields) {
    for (const column of new Set([name, ...columnsOf({ [name]: field }).map((made) => made.name)])) {
      const key = column.toLowerCase();
      if (reserved.includes(key))
        refuse(`${label} takes the name of the reserved column "${key}"; rename it`);
      const other = taken.get(key);
      taken.set(key, other ?? { label, name, type: field.type });
      if (!other) continue;
      if (other.name !== name) {
        refuse(
          `${other.label} and ${label} would both be the column "${key}", since SQL ignores case; rename one`,
        );
      }
      if (other.type !== field.type) {
        refuse(`${other.label} is ${other.type} but ${label} is ${field.type}; one field name has one type`);
      }
    }
  }
}

function checkFunction(value: unknown, label: string): void {
  if (typeof value !== "function") refuse(`${label} must be a function, but got ${showValue(value)}`);
}

function functionNames(group: unknown, label: string): string[] {
  return Object.keys(readGroup(group ?? {}, label, (part, name) => checkFunction(part, `${label}.${name}`)));
}

function systemNames(systems: unknown): string[] {
  const names = functionNames(systems, "systems");
  const numbered = names.find((name) => /^(0|[1-9]\d*)$/.test(name));
  if (numbered)
    refuse(`the system ${numbered} would not run in the order written, being named as a number; rename it`);
  return names;
}

function readNumber(value: unknown, label: string, rule: string, holds: (value: number) => boolean): number {
  if (typeof value === "number" && Number.isFinite(value) && holds(value)) return value;
  refuse(`${label} must be ${rule}, but got ${showValue(value)}`);
}

function setting(
  game: Game,
  name: keyof typeof DEFAULTS,
  rule: string,
  holds: (value: number) => boolean,
): number {
  return readNumber(game[name] ?? DEFAULTS[name], name, rule, holds);
}

function describeSleep(sleep: unknown): Description["sleep"] {
  const given = readGroup(sleep, "sleep", (value, name) => {
    if (Object.hasOwn(SLEEP_DEFAULTS, name)) return value;
    return refuse(`sleep has no part called ${name}; it may have ${Object.keys(SLEEP_DEFAULTS).join(", ")}`);
  });
  const { afterSeconds = SLEEP_DEFAULTS.afterSeconds, keepDays = SLEEP_DEFAULTS.keepDays } = given;
  const keepRule = `above 0 and at most ${MAX_KEEP_DAYS}`;
  return {
    afterSeconds: readNumber(afterSeconds, "sleep.afterSeconds", "0 or more", (seconds) => seconds >= 0),
    keepDays: readNumber(keepDays, "sleep.keepDays", keepRule, (days) => days > 0 && days <= MAX_KEEP_DAYS),
  };
}

function describeRewind(rewind: unknown, entities: Description["entities"]): Description["rewind"] {
  return readGroup(rewind, "rewind", (names, def) => {
    const fields = Object.hasOwn(entities, def) ? entities[def] : undefined;
    if (!fields)
      refuse(`rewind names the kind ${def}, but the game has ${Object.keys(entities).join(", ") || "none"}`);
    if (!Array.isArray(names)) refuse(`rewind.${def} must be a list of fields, but got ${showValue(names)}`);
    for (const name of names) {
      if (typeof name === "string" && Object.hasOwn(fields, name)) continue;
      refuse(
        `rewind.${def} names ${showValue(name)}, but ${def} has ${Object.keys(fields).join(", ") || "no fields"}`,
      );
    }
    return [...new Set<string>(names)];
  });
}

/** The predicted systems, in the order in which they run. */
function describePredict(predict: unknown, systems: string[]): string[] {
  if (predict === true) return systems;
  if (!Array.isArray(predict))
    refuse(`predict must be a list of systems, or true for all, but got ${showValue(predict)}`);
  for (const name of predict) {
    if (!systems.includes(name))
      refuse(`predict names the system ${showValue(name)}, but the game has ${systems.join(", ") || "none"}`);
  }
  return systems.filter((name) => predict.includes(name));
}

/** The parts that a description has only where the game declares them. */
function describeOptionalParts(game: Game, entities: Description["entities"]): Partial<Description> {
  const { options, saved, spectators, sleep, idleSeconds, rewind, predict = false } = game;
  const parts: Partial<Description> = {};
  if (options !== undefined) parts.options = describeFields(options, "options");
  if (saved !== undefined) parts.saved = describeFields(saved, "saved");
  if (spectators !== undefined) {
    const isCount = (count: number): boolean => Number.isSafeInteger(count) && count >= 0;
    parts.spectators = readNumber(spectators, "spectators", "a whole number from 0", isCount);
  }
  if (sleep !== undefined) parts.sleep = describeSleep(sleep);
  if (idleSeconds === false) parts.idleSeconds = false;
  else if (idleSeconds !== undefined) {
    parts.idleSeconds = readNumber(idleSeconds, "idleSeconds", "above 0, or false", (seconds) => seconds > 0);
  }
  if (rewind !== undefined) parts.rewind = describeRewind(rewind, entities);
  if (predict !== false) parts.predict = describePredict(predict, systemNames(game.systems));
  return parts;
}

/** Checks a game's declaration, and gives it as plain data. Throws `invalid-game`, naming the cause. */
export function describeGame(game: Game): Description {
  if (typeof game !== "object" || game === null) {
    refuse(`a game's default export must be defineGame({ … }), but got ${showValue(game)}`);
  }
  for (const part of Object.keys(game)) {
    if (!PARTS.includes(part)) refuse(`a game has no part called ${part}; it may have ${PARTS.join(", ")}`);
  }
  if (typeof game.name !== "string" || !NAME_PATTERN.test(game.name)) {
    refuse(`name must be up to 64 lower-case letters, digits and hyphens, but got ${showValue(game.name)}`);
  }
  for (const hook of HOOKS) if (game[hook] !== undefined) checkFunction(game[hook], hook);
  readGroup(game.resources ?? {}, "resources", (resource, name) => {
    for (const part of ["create", "save", "load"])
      checkFunction(Object(resource)[part], `resources.${name}.${part}`);
    const { sync } = Object(resource);
    if (sync !== undefined) checkFunction(sync, `resources.${name}.sync`);
  });

  const entities = readGroup(game.entities, "entities", describeFields);
  const globals = describeFields(game.globals ?? {}, GLOBALS);
  const inputs = readGroup(game.inputs ?? {}, "inputs", describeFields);
  if (Object.hasOwn(entities, GLOBALS))
    refuse(`a kind cannot be called "${GLOBALS}", which names the globals' row`);
  checkColumns({ [GLOBALS]: globals, ...entities }, STATE_COLUMNS);
  checkColumns(inputs, INPUT_COLUMNS);

  return {
    name: game.name,
    tickRate: readNumber(
      game.tickRate,
      "tickRate",
      `above 0 and at most ${MAX_TICK_RATE}`,
      (rate) => rate > 0 && rate <= MAX_TICK_RATE,
    ),
    keyframeSeconds: setting(game, "keyframeSeconds", "above 0", (seconds) => seconds > 0),
    maxPlayers: setting(
      game,
      "maxPlayers",
      "a whole number from 1",
      (count) => Number.isSafeInteger(count) && count > 0,
    ),
    reconnectSeconds: setting(game, "reconnectSeconds", "0 or more", (seconds) => seconds >= 0),
    entities,
    globals,
    inputs,
    tunables: readGroup(game.tunables ?? {}, "tunables", (value, name) => {
      if (typeof value === "number" || typeof value === "boolean" || typeof value === "string") return value;
      return refuse(`tunables.${name} must be a number, a boolean or a string, but got ${showValue(value)}`);
    }),
    systems: systemNames(game.systems),
    invariants: functionNames(game.invariants, "invariants"),
    hasBot: game.bot !== undefined,
    hasVisible: game.visible !== undefined,
    ...describeOptionalParts(game, entities),
  };
}
