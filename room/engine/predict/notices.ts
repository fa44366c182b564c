import type { FieldDescriptions } from "../../abi/description.ts";
import type { Notice } from "../../abi/predictor.ts";
import type { Kind } from "../kind.ts";
import type { GameRuntime } from "../runtime.ts";

/** The `system` of what happens while a game's modules load. */
const LOAD = "load";

function sentence({ kind, system, field }: Pick<Notice, "kind" | "system" | "field">): string {
  if (kind === "hidden-read") {
    return `${system} reads ${field}, which this player is not sent, so their prediction reads zero; make it visible, or read it inside world.onServer`;
  }
  const what = kind === "random" ? "draws a random number" : "reads the date";
  return system === LOAD
    ? `predicted code ${what} as it loads, and a client gets another than the room; do it in setup, and keep the result in a field`
    : `${system} ${what}, so its prediction stops there; do it last, or inside world.onServer`;
}

/** Collects what predicted code wanted and a client lacks, each once. */
export class Notices {
  /** The system or hook that is running. */
  system = LOAD;
  readonly #locate: GameRuntime["locate"];
  readonly #sentOf: (id: number) => object | undefined;
  /** By id, the fields whose values are the room's, or were written since the reset. */
  readonly #known = new Map<number, Set<string>>();
  readonly #reported = new Set<string>();
  #waiting: Notice[] = [];

  /** `sentOf` gives an entity as the frame has it. */
  constructor(locate: GameRuntime["locate"], sentOf: (id: number) => object | undefined) {
    this.#locate = locate;
    this.#sentOf = sentOf;
  }

  /** Adds a notice, unless it was given before. Its place comes from the stack of the game's running call. */
  add(kind: Notice["kind"], field: string | null = null): void {
    const { file, line } = this.#locate(new Error()) ?? { file: null, line: null };
    // Libraries draw ids for themselves as they load.
    if (!file && this.system === LOAD) return;
    const about = { kind, system: this.system, field };
    const message = (file ? `${file}:${line}: ` : "") + sentence(about);
    if (this.#reported.has(message)) return;
    this.#reported.add(message);
    this.#waiting.push({ ...about, file, line, message });
  }

  /** `target` as it is, but for reporting each read of a hidden field that `known` lacks. A write makes a field known. */
  watch<T extends object>(target: T, label: string, fields: FieldDescriptions, known: () => Set<string>): T {
    const hidden = new Set(Object.keys(fields).filter((name) => (fields[name]?.visible ?? "all") !== "all"));
    if (hidden.size === 0) return target;
    return new Proxy(target, {
      get: (_, name) => {
        if (typeof name === "string" && hidden.has(name) && !known().has(name))
          this.add("hidden-read", `${label}.${name}`);
        return Reflect.get(target, name);
      },
      set(_, name, value) {
        known().add(String(name));
        // An assignment throws the engine's own error for an undeclared field.
        Object(target)[name] = value;
        return true;
      },
    });
  }

  /** A kind whose entities are watched. */
  watchKind(kind: Kind): Kind {
    const { def, slots } = kind.layout;
    const fields = Object.fromEntries(slots.map(({ name, field }) => [name, field]));
    return {
      ...kind,
      makeEntity: (row) => this.watch(kind.makeEntity(row), def, fields, () => this.knownOf(row.id)),
    };
  }

  knownOf(id: number): Set<string> {
    const known = this.#known.get(id) ?? new Set(Object.keys(this.#sentOf(id) ?? {}));
    this.#known.set(id, known);
    return known;
  }

  /** The world was reset, so what predicted code wrote is gone. */
  forgetWrites(): void {
    this.#known.clear();
  }

  take(): Notice[] {
    const waiting = this.#waiting;
    this.#waiting = [];
    return waiting;
  }
}
