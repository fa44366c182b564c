import { loadOwnGame, type OwnGame } from "../cli/sources/own-game.ts";
import { openRecordingFile } from "../cli/sources/recording-file.ts";
import type { Script, Simulation } from "../room/abi/simulation.ts";
import type { AnyGame } from "../room/engine/game.ts";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";
import { openRecording, type Recording } from "../room/recording/file.ts";
import type { Segment } from "../room/recording/segment.ts";
import {
  type Coverage,
  coverageOf,
  readSegments,
  refOf,
  type SegmentRef,
  stretchAt,
} from "../room/recording/stream.ts";
import { requireInputs, requireSameFields } from "../room/replay/other-code.ts";
import { retryFaultsOn } from "../room/replay/start.ts";
import { pathOf } from "./path.ts";
import { Standing } from "./standing.ts";
import type { Replay, ReplayOptions } from "./types.ts";

/** What a replay needs of a segment. Only one that begins a stretch has a `start`. */
type Leg = Pick<Segment, "header" | "cues" | "checksums"> &
  Pick<Script, "retryFaults"> & { start?: () => Simulation };

class LocalReplay<G extends AnyGame> extends Standing<G> implements Replay<G> {
  divergences: { tick: number }[] = [];
  unsupported = 0;
  readonly firstTick: number;
  readonly lastTick: number;
  readonly gaps: Coverage["gaps"];
  readonly complete: boolean;
  readonly #legs: Leg[];
  readonly #coverage: Coverage;
  readonly #session: string;
  /** The leg being played, and whether its `start` has been used. */
  #at = 0;
  #begun = false;
  #drifting = false;

  constructor(legs: [Leg, ...Leg[]], coverage: Coverage, session: string, first: Simulation) {
    super(first);
    this.#legs = legs;
    this.#coverage = coverage;
    this.#session = session;
    this.firstTick = coverage.stretches[0]?.fromTick ?? 0;
    this.lastTick = coverage.stretches.at(-1)?.toTick ?? 0;
    this.gaps = coverage.gaps;
    this.complete = coverage.complete;
    this.#begin(legs[0], first);
  }

  seek(tick: number): void {
    if (!Number.isInteger(tick)) {
      throw new TickreelError("invalid-request", `seek takes a whole tick, but got ${showValue(tick)}`);
    }
    stretchAt(this.#coverage, tick, this.#session);
    // Going back starts over, since a keyframe would hold the old code's state, and a snapshot may miss some of this one's.
    if (tick < this.tick) {
      Object.assign(this, { failures: [], log: [], refusals: [], divergences: [], unsupported: 0 });
      [this.#at, this.#begun] = [0, false];
    }
    for (let leg = this.#legs[this.#at]; leg; leg = this.#legs[this.#at]) {
      if (!this.#begun && leg.start) this.#begin(leg, leg.start());
      this.#play(leg, Math.min(tick, leg.header.endTick));
      if (tick <= leg.header.endTick) return;
      [this.#at, this.#begun] = [this.#at + 1, false];
    }
  }

  #begin({ header, checksums }: Leg, simulation: Simulation): void {
    this.simulation = simulation;
    this.#begun = true;
    this.#drifting = false;
    this.take(simulation.run({ toTick: header.startTick, cues: [] }));
    this.#compare(this.tick, checksums[0]?.checksum === this.checksum);
  }

  #play({ cues, checksums, retryFaults }: Leg, toTick: number): void {
    const recorded = new Map(checksums.map(({ tick, checksum }) => [tick, checksum]));
    while (this.tick < toTick && !this.ended) {
      const outcome = this.simulation.run({ toTick, cues, checksumTicks: [...recorded.keys()], retryFaults });
      this.take(outcome);
      this.unsupported += outcome.unsupported.length;
      for (const { tick, checksum } of outcome.checksums)
        this.#compare(tick, recorded.get(tick) === checksum);
    }
    if (this.tick < toTick) this.#compare(this.tick, false);
  }

  #compare(tick: number, matches: boolean): void {
    if (!matches && !this.#drifting) this.divergences.push({ tick });
    this.#drifting = !matches;
  }
}

async function readLegs(
  { stream }: Recording,
  { game, build }: OwnGame,
): Promise<{ legs: Leg[]; coverage: Coverage }> {
  const legs: Leg[] = [];
  const index: SegmentRef[] = [];
  for await (const { header, keyframe, seed, checksums, cues } of readSegments(stream)) {
    index.push(refOf(header));
    const retryFaults = legs[0]?.retryFaults ?? retryFaultsOn(build.info.hash, stream, seed);
    if (legs.at(-1)?.header.endTick === header.startTick) legs.push({ header, cues, checksums, retryFaults });
    else if (keyframe) {
      const start = (): Simulation => (seed === undefined ? game.restore(keyframe) : game.create(seed));
      legs.push({ header, cues, checksums: [keyframe, ...checksums], retryFaults, start });
    }
  }
  return { legs, coverage: coverageOf({ header: stream.header, index }) };
}

/** Opens a recording, by path or as bytes, to play its inputs on the game in a folder. The recording's own code is never run. */
export async function openReplay<G extends AnyGame = AnyGame>(
  file: string | URL | Uint8Array,
  folder: string | URL,
  { allowSchemaChange = false }: ReplayOptions = {},
): Promise<Replay<G>> {
  const recording: Recording & { close?(): Promise<void> } =
    file instanceof Uint8Array
      ? await openRecording(file)
      : await openRecordingFile(pathOf(file, "a recording"));
  try {
    const { stream } = recording;
    requireInputs(stream, "replay it on a game's code");
    const own = await loadOwnGame(pathOf(folder));
    if (recording.build && !allowSchemaChange) {
      const advice = "pass { allowSchemaChange: true } to play its inputs all the same";
      requireSameFields(recording.build.info.description, own.build.info.description, advice);
    }
    const { legs, coverage } = await readLegs(recording, own);
    const [first, ...rest] = legs;
    if (!first?.start)
      throw new TickreelError(
        "not-watchable",
        `session ${stream.header.session} has no keyframe to start from`,
      );
    return new LocalReplay<G>([first, ...rest], coverage, stream.header.session, first.start());
  } finally {
    await recording.close?.();
  }
}
