import type { Entry, Severity } from "../abi/entry.ts";
import type { Seed } from "../abi/seed.ts";
import type { Played, Simulation } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { factsText } from "../engine/log.ts";
import { schemaHash } from "../engine/schema.ts";
import { MB } from "../limits.ts";
import { seedAsUsed } from "../sandbox/abi-1.ts";
import type { BuildInfo } from "../sandbox/build.ts";
import type { RemoteSimulation } from "../sandbox/sandbox.ts";
import { weightOf } from "../weight.ts";
import { OBSERVED_BUILD, SEGMENT_FORMAT, SEGMENT_SECONDS, type Segment } from "./segment.ts";
import { type SessionHeader, sessionHeaderOf } from "./stream.ts";

/** A segment closes early once its cues and log weigh about this much, to stay far below the limit on its size. */
const FULL_WEIGHT = MB;

/** What a new session is recorded from. */
export interface SessionStart {
  session: string;
  /** When the session began, in milliseconds since 1970. */
  startedAt: number;
  build: Pick<BuildInfo, "hash" | "engine" | "description">;
  /** The state where recording begins. */
  keyframe: Snapshot;
  /** Give it only when the keyframe is the world just after `create(seed)`. */
  seed?: Seed;
  continues?: string;
  /** In place of the game's own setting. */
  keyframeSeconds?: number;
}

/** A new session, or one that goes on with what another recorder held as `open`. */
export type RecorderOptions =
  SessionStart | (Pick<SessionStart, "build" | "keyframeSeconds"> & { open: Segment });

/** What a segment ends with, and the next begins with. */
export interface Closing {
  /** Of the world at the segment's last tick. */
  checksum?: string;
  /** The state at that tick, for the next segment to begin with.  */
  keyframe?: Snapshot;
  final?: boolean;
}

/** A world in this process, as a recorder asks it for the end of a segment. */
export type RecordedWorld = Pick<Simulation, "keyframe" | "checksum">;

/**
 * Cuts what was played into segments, for rooms, `record`, `simulate` and `observe` alike. It alone decides when a
 * segment closes and when a keyframe is taken, and it does no I/O.
 */
export class Recorder {
  readonly #header: SessionHeader;
  readonly #build: RecorderOptions["build"];
  readonly #segmentTicks: number;
  readonly #keyframeTicks: number;
  #open: Segment;
  #keyframeTick = 0;
  #keyframeRequested = false;
  #weight = 0;

  constructor(options: RecorderOptions) {
    const { build, keyframeSeconds = build.description.keyframeSeconds } = options;
    const { tickRate } = build.description;
    this.#build = build;
    this.#segmentTicks = Math.max(1, Math.floor(SEGMENT_SECONDS * tickRate));
    this.#keyframeTicks = Math.max(1, Math.round(keyframeSeconds * tickRate));
    if ("open" in options) {
      this.#header = sessionHeaderOf(options.open.header);
      this.#open = options.open;
      this.#keyframeTick = options.open.header.startTick;
      return;
    }
    const { session, startedAt, keyframe, seed, continues } = options;
    this.#header = {
      session,
      tickRate,
      startedAt,
      build: build.hash,
      engine: build.engine,
      schema: schemaHash(build.description),
      ...(keyframe.tick > 0 && { firstTick: keyframe.tick }),
      ...(continues !== undefined && { continues }),
    };
    this.#open = {
      ...this.#begin(0, keyframe.tick, keyframe),
      ...(seed !== undefined && { seed: seedAsUsed(seed, keyframe) }),
    };
  }

  /** The last tick that was recorded. */
  get tick(): number {
    return this.#open.header.endTick;
  }

  /** Play no further than this tick before closing the segment. */
  get dueTick(): number {
    const { startTick } = this.#open.header;
    const keyframeTick = Math.max(startTick + 1, this.#keyframeTick + this.#keyframeTicks);
    return Math.min(startTick + this.#segmentTicks, keyframeTick);
  }

  /** Whether the open segment is long or heavy enough to close. */
  get due(): boolean {
    return this.tick >= this.dueTick || this.#weight >= FULL_WEIGHT;
  }

  /** Roughly the bytes of the open segment's cues and log. */
  get weight(): number {
    return this.#weight;
  }

  /** Whether the next segment should begin with a keyframe. */
  get keyframeDue(): boolean {
    return this.#keyframeRequested || this.tick >= this.#keyframeTick + this.#keyframeTicks;
  }

  /** Has the next segment begin with a keyframe, as after one that was lost. */
  requestKeyframe(): void {
    this.#keyframeRequested = true;
  }

  /** Whether cues of this weight should have a segment of their own, since with this one's they might not fit. */
  needsOwnSegment(weight: number): boolean {
    return weight >= FULL_WEIGHT && (this.#weight > 0 || this.#open.header.keyframe);
  }

  /** The segment so far. It is valid as it stands, and changes as more is recorded. */
  get open(): Readonly<Segment> {
    return this.#open;
  }

  add({
    tick,
    cues,
    checksums,
    log,
    failures,
  }: Pick<Played, "tick" | "cues" | "checksums" | "log" | "failures">): void {
    const open = this.#open;
    open.header.endTick = tick;
    for (const cue of cues) open.cues.push(cue);
    for (const entry of log) open.log.push(entry);
    open.checksums.push(...checksums);
    open.failures.push(...failures);
    this.#weight += weightOf(cues) + weightOf(log);
  }

  /** Records, at the latest tick, what a replay could not know: a pause, or a player's report. */
  note(kind: string, facts?: unknown, severity: Severity = "info"): Entry {
    const { tick } = this;
    const entry: Entry = {
      tick,
      kind,
      severity,
      by: "room",
      source: "room",
      entity: null,
      facts: factsText(facts),
    };
    this.#open.log.push(entry);
    this.#weight += weightOf(entry);
    return entry;
  }

  /** Ends the open segment, however short, and begins the next. */
  close({ checksum, keyframe, final }: Closing): Segment {
    const segment = this.#open;
    const { seq, endTick } = segment.header;
    if (checksum !== undefined && segment.checksums.at(-1)?.tick !== endTick) {
      segment.checksums.push({ tick: endTick, checksum });
    }
    if (final) segment.header.final = true;
    this.#open = this.#begin(seq + 1, endTick, keyframe);
    return segment;
  }

  /** Closes the open segment at the tick where a world stands. `closeSegment` does the same through a sandbox. */
  closeAt(world: RecordedWorld, final = false): Segment {
    const keyframe = (this.keyframeDue && !final && world.keyframe()) || undefined;
    return this.close({ checksum: keyframe?.checksum ?? world.checksum(), keyframe, final });
  }

  #begin(seq: number, tick: number, keyframe: Snapshot | undefined): Segment {
    const { session, ...shared } = this.#header;
    const { hash, description } = this.#build;
    if (keyframe) {
      this.#keyframeTick = tick;
      this.#keyframeRequested = false;
    }
    this.#weight = 0;
    return {
      header: {
        format: SEGMENT_FORMAT,
        session,
        seq,
        startTick: tick,
        endTick: tick,
        ...shared,
        keyframe: !!keyframe,
      },
      ...(keyframe && { keyframe }),
      ...(keyframe && hash === OBSERVED_BUILD && { description }),
      cues: [],
      checksums: [],
      log: [],
      failures: [],
    };
  }
}

/** The checksum, and any keyframe that is due, of the simulation being recorded. */
export async function closingOf(
  recorder: Recorder,
  simulation: RemoteSimulation,
  final = false,
): Promise<Closing> {
  const keyframe = (recorder.keyframeDue && !final && (await simulation.keyframe())) || undefined;
  return { checksum: keyframe?.checksum ?? (await simulation.checksum()), keyframe, final };
}

/** Closes the open segment at the tick where the simulation stands. */
export async function closeSegment(
  recorder: Recorder,
  simulation: RemoteSimulation,
  final = false,
): Promise<Segment> {
  return recorder.close(await closingOf(recorder, simulation, final));
}
