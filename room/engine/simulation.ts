import type { Batch, Collection } from "../abi/batch.ts";
import { isChecksumTick } from "../abi/constants.ts";
import type { Cue, FaultCue } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import { type EncodedFrame, SPECTATOR, type Viewer } from "../abi/frame.ts";
import type { Outcome, Played, Script, Simulation, Stage, Trace, Turn } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { Bots } from "./bots.ts";
import { checksumOf } from "./checksum.ts";
import { Collector } from "./collector.ts";
import { Frames } from "./frames.ts";
import type { Entity, World } from "./game.ts";
import type { Instance } from "./instance.ts";
import { sizeFault } from "./keyframe-size.ts";
import type { Member } from "./kind.ts";
import { saveResources } from "./resources.ts";
import type { GameRuntime } from "./runtime.ts";
import { takeSnapshot } from "./snapshot.ts";
import { ticker } from "./tick.ts";
import { VISIBLE_READS } from "./visibility.ts";

const NO_CUES: readonly Cue[] = [];

function isFault(cue: Cue): cue is FaultCue {
  return cue.type === "fault";
}

/** Gives a function that hands out each tick's cues, when asked in tick order. */
function cueReader(cues: readonly Cue[]): (tick: number) => readonly Cue[] {
  let end = 0;
  return (tick) => {
    while ((cues[end]?.tick ?? tick) < tick) end++;
    const start = end;
    while (cues[end]?.tick === tick) end++;
    return start === end ? NO_CUES : cues.slice(start, end);
  };
}

/** The build's side of the `Simulation` interface. */
export class GameSimulation implements Simulation {
  readonly #instance: Instance;
  readonly #pinned: GameRuntime["pinned"];
  readonly #playTick: ReturnType<typeof ticker>;
  readonly #bots: Bots;
  readonly #frames: Frames;
  #collector: Collector | undefined;
  /** A fault between ticks, in `visible` or in taking a keyframe. The next tick that is played records it. */
  #pendingFault: Failure | undefined;
  /** The same, in `visible` for a spectator. It costs only the spectators. */
  #spectatorFault: Failure | undefined;
  /** A room drops its spectators at that fault, so it is met once. */
  #isWatchable = true;

  constructor(instance: Instance, runtime: GameRuntime) {
    this.#instance = instance;
    this.#pinned = (work) => runtime.pinned(work);
    this.#playTick = ticker(instance);
    this.#bots = new Bots(instance);
    this.#frames = new Frames(instance.state);
  }

  get world(): World {
    return this.#instance.world;
  }

  play({ toTick, cues, bots, viewers, tryVisible, retryFaults }: Turn): Played {
    const { state, outcome } = this.#instance;
    const { tickRate } = state.description;
    const cuesAt = cueReader(cues);
    const applied: Cue[] = [];
    const firstTick = this.#instance.state.tick + 1;
    this.#pinned(() => {
      while (state.tick < toTick && !state.ended) {
        const tick = state.tick + 1;
        const given = retryFaults ? this.#retryFault(cuesAt(tick), retryFaults.seed) : cuesAt(tick);
        const due = [...given, ...(bots ? this.#bots.cues(bots) : NO_CUES), ...this.#takeFaults()];
        this.#collector?.collect();
        this.#playTick(due, applied);
        // Only a turn of many ticks could outgrow its segment.
        if (tick < toTick) outcome.weigh(due);
        const failed = outcome.lists.failures.length > 0;
        if (failed || state.ended || isChecksumTick(tick, tickRate)) this.#takeChecksum();
        if (tryVisible && isChecksumTick(tick - 1, tickRate)) this.#tryVisible();
        if (failed || outcome.overBudget) break;
      }
    });
    return {
      ...this.#outcome(),
      cues: applied,
      saves: outcome.takeSaves(),
      ...(viewers && { frames: this.#framesFor(viewers, firstTick) }),
    };
  }

  run(script: Script): Outcome {
    const { toTick, cues, checksumTicks = [], stopAtFailure = false, quiet, retryFaults, watch } = script;
    const { state, outcome } = this.#instance;
    const cuesAt = cueReader(cues);
    const wanted = new Set(checksumTicks);
    this.#instance.watch = watch;
    this.#pinned(() => {
      while (state.tick < toTick && !state.ended) {
        this.#collector?.collect();
        const due = cuesAt(state.tick + 1);
        this.#playTick(retryFaults ? this.#retryFault(due, retryFaults.seed) : due);
        if (wanted.has(state.tick)) this.#takeChecksum();
        if (this.#collector?.full || outcome.overBudget) break;
        if (stopAtFailure && outcome.lists.failures.length > 0) break;
      }
    });
    this.#instance.watch = undefined;
    outcome.takeSaves();
    if (quiet) outcome.lists.log = [];
    return this.#outcome();
  }

  trace(cues: Cue[], { brief = false } = {}): Trace {
    const stages: Stage[] = [];
    const toTick = this.#instance.state.tick + 1;
    this.#instance.stages = stages;
    this.#instance.isBrief = brief;
    try {
      return { ...this.run({ toTick, cues, checksumTicks: brief ? [] : [toTick] }), stages };
    } finally {
      this.#instance.stages = null;
      this.#instance.isBrief = false;
    }
  }

  snapshot(): Snapshot {
    const resources = this.#pinned(() => saveResources(this.#instance, this.#faultLater));
    return takeSnapshot(this.#instance.state, resources);
  }

  keyframe(): Snapshot | null {
    const snapshot = this.snapshot();
    const fault = sizeFault(snapshot);
    if (fault) this.#faultLater(fault);
    return fault ? null : snapshot;
  }

  checksum(): string {
    return checksumOf(this.#instance.state);
  }

  collect(collection: Collection): void {
    this.#collector = new Collector(this.#instance.state, collection);
  }

  columns(last: boolean): Batch {
    if (last) this.#collector?.collect();
    return this.#collector?.take() ?? { rows: 0, kinds: [] };
  }

  visibleTo(viewers: Viewer[]): EncodedFrame[] {
    return this.#framesFor(viewers, Infinity);
  }

  #framesFor(viewers: Viewer[], newsTick: number): EncodedFrame[] {
    const { game, outcome } = this.#instance;
    const make = (): EncodedFrame[] =>
      this.#frames.next(viewers, outcome.takeBroadcasts(), newsTick, this.#canSee);
    return game.visible ? this.#pinned(() => this.#instance.read(VISIBLE_READS, null, make)) : make();
  }

  readonly #canSee = (player: string, { entity }: Member): boolean => {
    const instance = this.#instance;
    const { game, world } = instance;
    if (player === SPECTATOR && !this.#isWatchable) return false;
    try {
      // An entity object has the fields that its kind declares.
      return !game.visible || Boolean(game.visible(world, player, entity as object as Entity));
    } catch (thrown) {
      const fault = instance.faultOf("visible", thrown, game.visible, player !== SPECTATOR);
      if (fault.fatal) this.#pendingFault ??= fault;
      else [this.#spectatorFault, this.#isWatchable] = [fault, false];
      return false;
    }
  };

  #tryVisible(): void {
    const { game, state } = this.#instance;
    if (!game.visible) return;
    const viewers = state.players.map(({ id }) => id);
    if (state.description.spectators) viewers.push(SPECTATOR);
    this.#instance.read(VISIBLE_READS, null, () => {
      for (const viewer of viewers) for (const member of state.members.values()) this.#canSee(viewer, member);
    });
  }

  /** The next tick's cues, with what this code does between ticks in place of a recorded fault. */
  #retryFault(cues: readonly Cue[], seed: number): readonly Cue[] {
    const recorded = cues.filter(isFault);
    if (recorded.length === 0) return cues;
    const { state } = this.#instance;
    this.#tryVisible();
    this.keyframe();
    // Autoplay may have driven any of them.
    const players = state.players.map(({ id }) => id);
    const disabled = recorded.flatMap(({ player }) => player ?? []);
    const orders = recorded.some(({ failure }) => failure.fatal)
      ? { players, seed }
      : { players: disabled, seed, disableOnFault: true };
    const faults = new Bots(this.#instance).cues(orders).filter(isFault);
    return [...cues.filter((cue) => !isFault(cue)), ...faults, ...this.#takeFaults()];
  }

  /** The faults that were met since the last tick, as cues for the next. */
  #takeFaults(): Cue[] {
    const tick = this.#instance.state.tick + 1;
    const cueOf = (failure: Failure): FaultCue => ({ tick, type: "fault", failure: { ...failure, tick } });
    const cues: Cue[] = this.#spectatorFault ? [{ ...cueOf(this.#spectatorFault), player: SPECTATOR }] : [];
    this.#spectatorFault = undefined;
    return this.#pendingFault ? [...cues, cueOf(this.#pendingFault)] : cues;
  }

  readonly #faultLater = (fault: Failure): void => {
    this.#pendingFault ??= fault;
  };

  #takeChecksum(): void {
    const { state, outcome } = this.#instance;
    outcome.lists.checksums.push({ tick: state.tick, checksum: checksumOf(state) });
  }

  #outcome(): Outcome {
    const { state, outcome } = this.#instance;
    const { tick, ended, locked, wakeIn } = state;
    return { tick, ended, locked, wakeIn, full: this.#collector?.full ?? false, ...outcome.take() };
  }
}
