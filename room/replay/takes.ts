/* Reads and redraws what players saw. A take is one unbroken run of a player's pictures, from their `seen` track. */

import type { Cue, Input, InputCue } from "../abi/cue.ts";
import type { RebuildStep, RebuildWants, Rebuilt } from "../picture/rebuilder.ts";
import { readTrack, TRACK_VERSION, type TrackStep } from "../picture/track.ts";
import type { Segment } from "../recording/segment.ts";
import type { Stream } from "../recording/stream.ts";
import type { SeenPart } from "../recording/track.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { Playback } from "./playback.ts";

/** Steps in one call to the sandbox: about a second's, so that a call neither costs much nor holds its thread for long. */
const BATCH_STEPS = 100;

/** Stands for an input that the room did not record, such as an invalid one. Prediction refuses it too. */
const UNRECORDED: Input = { type: "" };

/** An unbroken run of one player's pictures. A reconnect or a reload of the page starts another. */
export interface SeenTake {
  player: string;
  /** Of its first frame. */
  fromTick: number;
  /** The track, up to its first missing part. */
  text: string;
  /** Parts after that one were stored, and cannot be used. */
  isCut: boolean;
  /** False for the take of a client that draws otherwise than this version. */
  isReadable: boolean;
}

export interface RebuildOptions extends RebuildWants {
  stream: Stream;
  /** Of the build that was played. Its predictor runs there too. */
  sandbox: Sandbox;
}

function joinParts(player: string, parts: SeenPart[]): SeenTake {
  let [text, isCut] = ["", false];
  for (const part of parts.toSorted((a, b) => a.at - b.at)) {
    isCut ||= part.at > text.length;
    if (!isCut) text += part.text.slice(text.length - part.at);
  }
  const isReadable = parts.every(({ version }) => version === TRACK_VERSION);
  let fromTick = 0;
  for (const step of isReadable ? readTrack(text) : []) {
    if (step.type === "frame") fromTick = step.tick;
    break;
  }
  return { player, fromTick, text, isCut, isReadable };
}

/** The takes that a recording has, in the order in which they began. */
export async function readTakes(stream: Stream): Promise<SeenTake[]> {
  const takes = new Map<string, { player: string; parts: SeenPart[] }>();
  for await (const { header, parts = [] } of stream.tracks()) {
    for (const part of header.kind === "seen" ? parts : []) {
      const key = `${header.producer}/${part.take}`;
      if (!takes.get(key)?.parts.push(part)) takes.set(key, { player: header.producer, parts: [part] });
    }
  }
  return Array.from(takes.values(), ({ player, parts }) => joinParts(player, parts))
    .filter(({ text }) => text !== "")
    .sort((a, b) => a.fromTick - b.fromTick);
}

/** The steps of a take, up to a frame that is before the last one, or that the recording lacks. */
function* stepsOf({ text, fromTick }: SeenTake, { coverage }: Playback): Generator<TrackStep> {
  const stretch = coverage.stretches.find((one) => one.fromTick <= fromTick && fromTick <= one.toTick);
  let tick: number | undefined;
  for (const step of stretch ? readTrack(text) : []) {
    if (step.type === "frame" && (step.tick < (tick ?? 0) || step.tick > (stretch?.toTick ?? 0))) return;
    if (step.type === "frame") tick = step.tick;
    if (tick === undefined) return;
    yield step;
  }
}

/** By `seq`, the inputs of a take: from the recording, or from the track where they never reached the room. */
async function inputsOf(take: SeenTake, stream: Stream, playback: Playback): Promise<Map<number, Input>> {
  const inputs = new Map<number, Input>();
  const wanted = new Set<number>();
  for (const step of stepsOf(take, playback)) {
    if (step.type === "input") wanted.add(step.seq);
    if (step.type === "lost") inputs.set(step.seq, parseInput(step.json));
  }
  for (const seq of inputs.keys()) wanted.delete(seq);
  const isOfTake = (cue: InputCue): boolean => cue.player === take.player && cue.tick > take.fromTick;
  for (const { seq, endTick } of stream.index) {
    if (wanted.size === 0) break;
    for (const cue of (endTick > take.fromTick && (await stream.segment(seq))?.cues) || []) {
      if (cue.type === "input" && cue.seq !== undefined && isOfTake(cue) && wanted.delete(cue.seq))
        inputs.set(cue.seq, cue.input);
    }
  }
  return inputs;
}

function parseInput(json: string): Input {
  try {
    return Object(JSON.parse(json));
  } catch {
    return UNRECORDED;
  }
}

/** Gives the function that reads the cues after one tick, up to another. It gives nothing at a damaged segment. */
function cueReader(stream: Stream): (after: number, toTick: number) => Promise<Cue[] | undefined> {
  let latest: Segment | undefined;
  return async (after, toTick) => {
    const cues: Cue[][] = [];
    for (const { seq } of stream.index.filter(
      ({ startTick, endTick }) => endTick > after && startTick < toTick,
    )) {
      if (latest?.header.seq !== seq) latest = await stream.segment(seq);
      if (!latest) return undefined;
      cues.push(latest.cues.filter(({ tick }) => tick > after && tick <= toTick));
    }
    return cues.flat();
  };
}

function* batchesOf(steps: Iterable<TrackStep>, inputs: Map<number, Input>): Generator<RebuildStep[]> {
  const batch: RebuildStep[] = [];
  for (const step of steps) {
    if (step.type === "input") batch.push({ ...step, input: inputs.get(step.seq) ?? UNRECORDED });
    else if (step.type !== "lost") batch.push(step);
    if (batch.length === BATCH_STEPS) yield batch.splice(0);
  }
  if (batch.length > 0) yield batch;
}

/**
 * Draws a take's pictures again, with their corrections, from the recording and the track alone. The track is a
 * client's claim: a picture is what the player saw if the hashes around it match. A caller that wants to skip ahead
 * may raise `options.picturesFrom` on the way.
 */
export async function* rebuildTake(take: SeenTake, options: RebuildOptions): AsyncGenerator<Rebuilt> {
  const { stream, sandbox, explain } = options;
  const { player } = take;
  if (!take.isReadable) return;
  const playback = new Playback(stream, sandbox);
  const inputs = await inputsOf(take, stream, playback);
  const cuesBetween = cueReader(stream);
  let tick: number | undefined;
  try {
    for (const steps of batchesOf(stepsOf(take, playback), inputs)) {
      if (tick === undefined) await playback.seek(take.fromTick);
      const after = tick ?? take.fromTick;
      tick = steps.findLast((step) => step.type === "frame")?.tick ?? after;
      const cues = await cuesBetween(after, tick);
      if (!cues) return;
      const { picturesFrom } = options;
      yield* await playback.simulation.rebuild({ player, steps, cues, explain, picturesFrom });
    }
  } finally {
    await playback.close();
  }
}
