import type { Cue } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import type { Change, Script, Stage } from "../abi/simulation.ts";
import { checksumOf } from "./checksum.ts";
import type { Game, World } from "./game.ts";
import { OutcomeBuffer } from "./outcome-buffer.ts";
import { readHit } from "./probe.ts";
import { loadRandom, type Random } from "./random.ts";
import type { GameRuntime } from "./runtime.ts";
import { runStage } from "./stage.ts";
import { type Blueprint, type Genesis, State } from "./state.ts";
import { readStoredValues } from "./stored-values.ts";
import { showValue } from "./values.ts";
import { GameWorld, type WorldHost } from "./world.ts";
import { isWatched, type Observer, refusePromise, withWriteGuard } from "./write-guard.ts";

/** A failure's message must leave room for its file and line among an entry's facts. */
const MAX_MESSAGE_LENGTH = 800;
const NO_SEEDS: readonly number[] = [];

/** A function that the author wrote, to say where a failure lies when there is no stack. */
export type GameCode = (...args: never[]) => unknown;

function thrownText(thrown: unknown, runtime: GameRuntime): string {
  if (thrown instanceof Error) return runtime.messageOf?.(thrown) ?? String(thrown.message);
  return typeof thrown === "string" ? thrown : `${showValue(thrown)} was thrown`;
}

/** A fresh copy of a game's code with a world of its own, and the two ways to call that code. */
export class Instance implements WorldHost {
  readonly state: State;
  readonly outcome = new OutcomeBuffer();
  readonly world: World;
  readonly game: Game;
  source: string | null = null;
  /** Set while a tick is being traced. */
  stages: Stage[] | null = null;
  /** Whether that trace leaves out places and checksums. */
  isBrief = false;
  /** Set while a script asks for the writes to one field. */
  watch: Script["watch"];
  readonly #runtime: GameRuntime;
  #probing = false;
  #writing = false;
  /** The generator of code that may not write: the modules as they load, then each call of `read`. */
  #outside: Random | null;
  #outsideSeeds = NO_SEEDS;

  constructor(runtime: GameRuntime, blueprint: Blueprint, genesis: Genesis) {
    this.#runtime = runtime;
    this.state = new State(blueprint, genesis);
    const { options = {} } = blueprint.description;
    this.state.options = readStoredValues(options, genesis.options ?? {}, "options", this.warnOfReset);
    this.world = new GameWorld(this);
    this.#outside = loadRandom(genesis.loadSeed);
    const now = (): number => this.state.nowMs;
    const startTime = genesis.startTime ?? 0;
    this.game = runtime.instantiate({ random: this.world.random, now, startTime, probe: this.#probe });
  }

  readonly #probe = (read: () => unknown, fromTick: number, toTick: number): void => {
    const { tick } = this.state;
    // The expression may call the very function that it is in.
    if (this.#probing || tick < fromTick || tick > toTick || !this.outcome.takesHits) return;
    this.#probing = true;
    this.outcome.addHit({ tick, ...readHit(read, (thrown) => thrownText(thrown, this.#runtime)) });
    this.#probing = false;
  };

  /** Logs that a stored option or saved value no longer fits its field. */
  readonly warnOfReset = (message: string): void => {
    this.outcome.note(this.state.tick, "restore", "value-reset", { message }, "warning");
  };

  random(): number {
    if (this.#writing) return this.state.random.next();
    this.#outside ??= this.state.random.fork(this.state.tick, this.#outsideSeeds);
    return this.#outside.next();
  }

  /** Runs a hook or a system. If it throws, that is a fault, which ends the session unless it is in `onInput`. */
  write(system: string, code: GameCode | undefined, cue: Cue | null, work: () => unknown): unknown {
    const changes: Change[] = [];
    this.source = system;
    this.#writing = true;
    this.state.causes?.begin(system, cue, this.state.tick);
    try {
      const observer = this.stages || this.watch ? this.#observer(changes) : null;
      return refusePromise(withWriteGuard(null, observer, () => runStage(work)));
    } catch (thrown) {
      this.fail(this.faultOf(system, thrown, code, cue?.type !== "input"));
      return undefined;
    } finally {
      this.source = null;
      this.#writing = false;
      this.stages?.push({ system, cue, changes, checksum: this.isBrief ? "" : checksumOf(this.state) });
      if (this.watch && changes.length > 0)
        this.outcome.addWrites({ tick: this.state.tick, system, cue, changes });
    }
  }

  /** Runs code that may only read. What it throws is the caller's to report. Its log goes under `source`, if any. */
  read<T>(refusal: string, source: string | null, work: () => T, seeds = NO_SEEDS): T {
    this.source = source;
    this.#outside = null;
    this.#outsideSeeds = seeds;
    try {
      return refusePromise(withWriteGuard(refusal, null, work));
    } finally {
      this.source = null;
    }
  }

  faultOf(system: string, thrown: unknown, code: GameCode | undefined, fatal = true): Failure {
    const place = thrown instanceof Error ? this.#runtime.locate(thrown) : null;
    return { ...this.failureAt("fault", system, thrownText(thrown, this.#runtime), code), ...place, fatal };
  }

  failureAt(kind: Failure["kind"], system: string, message: string, code: GameCode | undefined): Failure {
    const place = (code && this.#runtime.locate(code)) ?? { file: null, line: null };
    const short = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message;
    return { tick: this.state.tick, kind, system, message: short, ...place, fatal: false };
  }

  fail(failure: Failure): void {
    this.outcome.fail(failure);
    if (failure.fatal) this.state.ended = "fault";
  }

  #observer(changes: Change[]): Observer {
    return (change, site) => {
      if (this.watch && !isWatched(change, this.watch)) return;
      const place = this.isBrief ? null : this.#runtime.locate(site ?? new Error());
      changes.push({ ...change, ...(place ?? { file: null, line: null }) });
    };
  }
}
