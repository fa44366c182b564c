import { loadOwnGame, type OwnGame } from "../cli/sources/own-game.ts";
import { openRecordingFile } from "../cli/sources/recording-file.ts";
import type { Script, Simulation } from "../room/abi/simulation.ts";
import type { AnyGame } from "../room/engine/game.ts";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";
import { openRecording, type Recording } from "../room/recording/file.ts";
import {
  type Coverage,
  coverageOf,
  readSegments,
  refOf,
  type SegmentRef,
  type Stream,
  stretchAt,
} from "../room/recording/stream.ts";
import { requireInputs, startWarnings } from "../room/replay/other-code.ts";
import { ReplayCursor, type ReplaySegment } from "../room/replay/replay-cursor.ts";
import { retryFaultsOn, type Start } from "../room/replay/start.ts";
import { compareChangedSchema, type SchemaComparison } from "./changed-schema.ts";
import { LocalSimulation } from "./local-simulation.ts";
import { pathOf } from "./path.ts";
import type { Replay, ReplayOptions } from "./types.ts";

/** A segment in memory. Only one that begins a stretch has a `start`. */
type LoadedSegment = ReplaySegment & { start?: Start };

/** A recording, read whole so that `seek` need not wait. */
interface LoadedRecording {
  session: string;
  segments: LoadedSegment[];
  /** Where the first segment starts. */
  start: Start;
  coverage: Coverage;
  retryFaults: Script["retryFaults"];
}

function open({ game }: OwnGame, { keyframe, seed }: Start): Simulation {
  return seed === undefined ? game.restore(keyframe) : game.create(seed);
}

class LocalReplay<G extends AnyGame> extends LocalSimulation<G> implements Replay<G> {
  readonly firstTick: number;
  readonly lastTick: number;
  readonly gaps: Coverage["gaps"];
  readonly complete: boolean;
  readonly warnings: string[];
  readonly #own: OwnGame;
  readonly #recording: LoadedRecording;
  readonly #comparison: SchemaComparison | undefined;
  #cursor = new ReplayCursor({ canRejoin: true });
  /** The index of the segment being played. */
  #at = 0;

  constructor(own: OwnGame, recording: LoadedRecording, comparison: SchemaComparison | undefined) {
    super(open(own, recording.start));
    const { coverage, segments } = recording;
    this.#own = own;
    this.#recording = recording;
    this.#comparison = comparison;
    this.firstTick = coverage.stretches[0]?.fromTick ?? 0;
    this.lastTick = coverage.stretches.at(-1)?.toTick ?? 0;
    this.gaps = coverage.gaps;
    this.complete = coverage.complete;
    this.warnings = [
      ...(comparison?.warnings ?? []),
      ...segments.flatMap(({ start }) => (start ? startWarnings(start, own.build.info.description) : [])),
    ];
    this.#begin(recording.start, this.simulation);
  }

  get divergences(): { tick: number }[] {
    const found = this.#comparison?.divergences ?? this.#cursor.drift.divergences;
    return found.flatMap(({ tick }) => (tick <= this.tick ? { tick } : []));
  }

  get unsupported(): number {
    return this.#cursor.drift.unsupported;
  }

  seek(tick: number): void {
    const { session, segments, start, coverage } = this.#recording;
    if (!Number.isInteger(tick)) {
      throw new TickreelError("invalid-request", `seek takes a whole tick, but got ${showValue(tick)}`);
    }
    stretchAt(coverage, tick, session);
    // Going back starts over, since a keyframe would hold the old code's state, and a snapshot may miss some of this one's.
    if (tick < this.tick) {
      Object.assign(this, { failures: [], log: [], refusals: [] });
      this.#cursor = new ReplayCursor({ canRejoin: true });
      this.#at = 0;
      this.#begin(start);
    }
    for (let segment = segments[this.#at]; segment; ) {
      this.#play(segment, Math.min(tick, segment.header.endTick));
      if (tick <= segment.header.endTick) return;
      segment = segments[++this.#at];
      if (segment?.start) this.#begin(segment.start);
    }
  }

  #begin(start: Start, simulation = open(this.#own, start)): void {
    const { tick, checksum } = start.keyframe;
    this.simulation = simulation;
    const outcome = simulation.run({ toTick: tick, cues: [] });
    this.take(outcome);
    this.#cursor.restart();
    this.#cursor.advance(outcome);
    this.#cursor.compare(tick, checksum, this.checksum);
  }

  #play(segment: LoadedSegment, toTick: number): void {
    const next = (): Script | undefined => this.#cursor.nextScript(segment, toTick);
    for (let script = next(); script; script = next()) {
      const outcome = this.simulation.run({ ...script, retryFaults: this.#recording.retryFaults });
      this.take(outcome);
      this.#cursor.advance(outcome, segment);
    }
  }
}

async function loadRecording(stream: Stream, { build }: OwnGame): Promise<LoadedRecording> {
  const { session } = stream.header;
  const segments: LoadedSegment[] = [];
  const index: SegmentRef[] = [];
  for await (const { header, keyframe, seed, checksums, cues } of readSegments(stream)) {
    index.push(refOf(header));
    if (segments.at(-1)?.header.endTick === header.startTick) segments.push({ header, cues, checksums });
    else if (keyframe) segments.push({ header, cues, checksums, start: { keyframe, seed } });
  }
  const start = segments[0]?.start;
  if (!start) throw new TickreelError("not-watchable", `session ${session} has no keyframe to start from`);
  const retryFaults = retryFaultsOn(build.info.hash, stream, start.seed);
  return { session, segments, start, retryFaults, coverage: coverageOf({ header: stream.header, index }) };
}

/**
 * Opens a recording, by path or as bytes, to play its inputs on the game in a folder.
 * The recording's own code never runs in this process.
 */
export async function openReplay<G extends AnyGame = AnyGame>(
  file: string | URL | Uint8Array,
  folder: string | URL,
  options: ReplayOptions = {},
): Promise<Replay<G>> {
  const recording: Recording & { close?(): Promise<void> } =
    file instanceof Uint8Array
      ? await openRecording(file)
      : await openRecordingFile(pathOf(file, "a recording"));
  try {
    requireInputs(recording.stream, "replay it on a game's code");
    const own = await loadOwnGame(pathOf(folder));
    const loaded = await loadRecording(recording.stream, own);
    const comparison = await compareChangedSchema(recording, loaded.coverage, own.sandbox, options);
    const replay = new LocalReplay<G>(own, loaded, comparison);
    for (const warning of replay.warnings) process.emitWarning(warning, "TickreelWarning");
    return replay;
  } finally {
    await recording.close?.();
  }
}
