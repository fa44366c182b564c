import type { Cue } from "../../abi/cue.ts";
import type { Description, FieldDescriptions } from "../../abi/description.ts";
import type { Entry, Failure } from "../../abi/entry.ts";
import type { Frame } from "../../abi/frame.ts";
import type {
  PredictedInput,
  Prediction,
  Predictor,
  PredictorOptions,
  Reliance,
} from "../../abi/predictor.ts";
import type { FieldValues } from "../../abi/seed.ts";
import type { EntityData } from "../../abi/snapshot.ts";
import { messageOf } from "../../errors.ts";
import type { World } from "../game.ts";
import { readClientInput } from "../input.ts";
import { type GameCode, Instance } from "../instance.ts";
import type { Kind } from "../kind.ts";
import type { Ambient, GameRuntime } from "../runtime.ts";
import { blueprintOf, genesisOf } from "../state.ts";
import { readStoredValues } from "../stored-values.ts";
import { writeGuard } from "../write-guard.ts";
import { clientWorld } from "./client-world.ts";
import { FrameBase } from "./frame-base.ts";
import { Identities } from "./identities.ts";
import { Notices } from "./notices.ts";

const STOPPED = "only the room knows what follows";

/** The build's side of the `Predictor` interface. `runtime` holds a game that was pruned to its predicted code. */
export class GamePredictor implements Predictor {
  readonly reliances = new Map<string, Reliance>();
  readonly #runtime: GameRuntime;
  readonly #player: string;
  readonly #notices: Notices | undefined;
  readonly #instance: Instance;
  readonly #world: World;
  readonly #base: FrameBase;
  readonly #identities = new Identities();
  #frame: Frame = { type: "state", tick: 0 };
  /** The latest input since the reset. */
  #applied: PredictedInput | undefined;
  /** The system or hook that is running. */
  #system = "";
  #events: Entry[] = [];
  #failure: Failure | null = null;
  /** An endless loop takes seconds to catch, so it is not run again. */
  #stuck = false;
  #loaded = false;

  /** `description` has zero for the default of each hidden field. */
  constructor(runtime: GameRuntime, description: Description, { player, explain }: PredictorOptions) {
    const notices = explain ? new Notices(runtime.locate, (id) => this.#base.baseOf(id)) : undefined;
    this.#runtime = runtime;
    this.#player = player;
    this.#notices = notices;
    const { globals, kinds } = blueprintOf(description);
    const watched = (kind: Kind): Kind => notices?.watchKind(kind) ?? kind;
    const blueprint = { description, globals: watched(globals), kinds: kinds.map(watched) };
    const instantiate: GameRuntime["instantiate"] = (ambient) =>
      runtime.instantiate(this.#clientAmbient(ambient));
    this.#instance = runtime.pinned(() => new Instance({ ...runtime, instantiate }, blueprint, genesisOf(0)));
    this.#loaded = true;
    const { world, state } = this.#instance;
    this.#base = new FrameBase(state, player);
    this.#world = clientWorld(world, state, {
      random: () => this.#stop("random"),
      saved: (whose) => this.#shown("saved", description.saved, this.#frame.saved?.[whose]),
      seen: (whose) => (whose === player && this.#applied?.seen) || this.#frameEntities,
      showSeen: (entity) =>
        notices?.watch(entity, entity.def, description.entities[entity.def] ?? {}, () =>
          notices.knownOf(entity.id),
        ) ?? entity,
      onReliance: (reliance) => {
        if (!this.reliances.has(this.#system)) this.reliances.set(this.#system, reliance);
      },
      onSpawn: (id, fields) => {
        const row = state.members.get(id)?.row;
        const cause = row && state.causes?.of(row);
        if (cause) this.#identities.noteSpawn(id, cause);
        for (const name of fields) notices?.knownOf(id).add(name);
      },
    });
  }

  reset(frame: Frame): Entry[] {
    const { state } = this.#instance;
    const { description } = state;
    const wasSeen = (id: number): boolean =>
      this.#base.baseOf(id) !== undefined || (frame.set ?? []).some((entity) => entity.id === id);
    const news = this.#identities.confirm(frame, wasSeen);
    if (frame.options !== this.#frame.options || !frame.options) {
      state.options = this.#shown("options", description.options, frame.options);
    }
    this.#frame = frame;
    this.#base.reset(this.#frameEntities);
    this.#identities.keepOnly((id) => state.members.has(id));
    this.#notices?.forgetWrites();
    this.#applied = undefined;
    if (!this.#stuck) this.#failure = null;
    state.tick = frame.tick;
    state.players = frame.players ?? [];
    state.tunables = Object.freeze({ ...description.tunables, ...frame.tunables });
    state.ended = null;
    this.#guarded(() => this.#syncResources());
    return news;
  }

  run(toTick: number, inputs: readonly PredictedInput[]): Prediction {
    const { state, game } = this.#instance;
    const refusals: Prediction["refusals"] = [];
    this.#guarded(() => {
      while (state.tick < toTick && !state.ended && !this.#failure) {
        state.tick += 1;
        // The room keeps their order too: one that is due takes those before it along.
        const lastDue = inputs.findLastIndex(({ tick }) => tick <= state.tick);
        for (const input of inputs.slice(0, lastDue + 1)) {
          const reason = input.seq > (this.#applied?.seq ?? -1) && this.#apply(input);
          if (typeof reason === "string") refusals.push({ seq: input.seq, reason });
        }
        for (const name of state.description.predict ?? []) {
          this.#call(name, game.systems?.[name], null, () => game.systems?.[name]?.(this.#world));
        }
      }
    });
    const failure = this.#failure;
    return {
      tick: failure ? this.#frame.tick : state.tick,
      ...(failure ? { entities: [], gone: [] } : this.#base.changes()),
      causes: this.#identities.causes((id) => !failure && state.members.has(id)),
      written: this.#base.written,
      events: this.#events.splice(0),
      refusals,
      notices: this.#notices?.take() ?? [],
      failure,
    };
  }

  get #frameEntities(): readonly EntityData[] {
    // Every patch of a whole frame is a whole entity.
    return (this.#frame.set ?? []) as EntityData[];
  }

  /** Gives what `onInput` did, which is a string if it refuses. */
  #apply(sent: PredictedInput): unknown {
    const { state, game } = this.#instance;
    const player = this.#player;
    this.#applied = sent;
    let input: PredictedInput["input"];
    try {
      input = readClientInput(state.description, sent.input);
    } catch (error) {
      return messageOf(error);
    }
    const cue = { tick: state.tick, type: "input", player, input, seq: sent.seq } as const;
    return this.#call("onInput", game.onInput, cue, () => game.onInput?.(this.#world, player, input));
  }

  #syncResources(): void {
    const { state, game } = this.#instance;
    for (const [name, resource] of Object.entries(game.resources ?? {})) {
      if (!Object.hasOwn(state.resources, name)) {
        const made = this.#call(`resources.${name}.create`, resource.create, null, () => resource.create());
        if (made !== undefined) state.resources = Object.freeze({ ...state.resources, [name]: made });
      }
      const sync = (): void => resource.sync?.(this.#world.resources[name], this.#world);
      this.#call(`resources.${name}.sync`, resource.sync, null, sync);
    }
  }

  #call(system: string, code: GameCode | undefined, cue: Cue | null, work: () => unknown): unknown {
    if (this.#failure) return undefined;
    this.#system = system;
    if (this.#notices) this.#notices.system = system;
    const { outcome } = this.#instance;
    const result = this.#instance.write(system, code, cue, () => {
      try {
        const returned = work();
        return writeGuard.refusal === STOPPED ? undefined : returned;
      } catch (thrown) {
        if (writeGuard.refusal !== STOPPED) throw thrown;
        return undefined;
      } finally {
        // What was written before a stop still has to settle.
        writeGuard.refusal = null;
        writeGuard.open = true;
      }
    });
    this.#failure = outcome.lists.failures[0] ?? null;
    for (const { to, ...event } of outcome.takeBroadcasts()) {
      const isMine = !this.#failure && (!to || to.includes(this.#player));
      if (isMine && this.#identities.isNews(event, cue ? this.#applied?.seq : undefined))
        this.#events.push(event);
    }
    return result;
  }

  /** Runs the game's code, and turns an endless loop into a failure like any other. */
  #guarded(work: () => void): void {
    try {
      this.#runtime.pinned(work);
    } catch (thrown) {
      this.#stuck = true;
      this.#failure = this.#instance.faultOf(this.#failure?.system ?? "predict", thrown, undefined);
    }
    this.#instance.outcome.take();
  }

  /** Ends the running call. If the game catches this, it can still neither write nor log. */
  #stop(kind: "random" | "date"): never {
    this.#notices?.add(kind);
    this.#instance.source = null;
    writeGuard.refusal = STOPPED;
    writeGuard.open = false;
    throw STOPPED;
  }

  /** While the modules load there is no call to stop, so they get made-up values. */
  #clientAmbient({ random, now }: Ambient): Ambient {
    const need = (kind: "random" | "date", madeUp: () => number): number => {
      if (this.#loaded) this.#stop(kind);
      this.#notices?.add(kind);
      return madeUp();
    };
    return {
      random: () => need("random", random),
      now,
      get startTime() {
        return need("date", () => 0);
      },
    };
  }

  /** Options or saved values, with zero for those that the frame lacks. */
  #shown(label: string, fields: FieldDescriptions = {}, values: FieldValues = {}): Readonly<FieldValues> {
    const filled = readStoredValues(fields, values, label, () => {});
    return this.#notices?.watch(filled, label, fields, () => new Set(Object.keys(values))) ?? filled;
  }
}
