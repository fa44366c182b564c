import type { Entry } from "../../room/abi/entry.ts";
import { factsOf } from "../../room/protocol/segment-facts.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { type Phase, phasesOf } from "../../room/recording/phases.ts";
import { readSegments, type Stream } from "../../room/recording/stream.ts";
import type { Sample } from "../../room/recording/track.ts";

/** What a recording says of itself, with no replay. */
export interface Survey {
  log: Entry[];
  flags: Flag[];
  phases: Phase[];
  /** Players' names by id, in the order they joined. */
  names: Map<string, string>;
  /** As recorded, by tick. */
  checksums: Map<number, string>;
  /** By producer, in tick order. */
  perf: Map<string, Sample[]>;
}

async function perfOf(stream: Stream): Promise<Survey["perf"]> {
  const perf: Survey["perf"] = new Map();
  for await (const { header, samples } of stream.tracks()) {
    if (header.kind !== "perf") continue;
    const all = perf.get(header.producer) ?? [];
    for (const sample of samples) all.push(sample);
    perf.set(header.producer, all);
  }
  for (const samples of perf.values()) samples.sort((a, b) => a.tick - b.tick);
  return perf;
}

export async function surveyOf(stream: Stream): Promise<Survey> {
  const logs: Entry[][] = [];
  const flags: Flag[] = [];
  const names = new Map<string, string>();
  const checksums = new Map<number, string>();
  for await (const segment of readSegments(stream)) {
    const facts = factsOf(segment);
    logs.push(segment.log);
    flags.push(...facts.flags);
    for (const { id, name } of facts.players) names.set(id, name);
    for (const { tick, checksum } of segment.checksums) checksums.set(tick, checksum);
  }
  const log = logs.flat().sort((a, b) => a.tick - b.tick);
  return { log, flags, names, checksums, phases: await phasesOf(stream), perf: await perfOf(stream) };
}

/** How many of these, which are in tick order, are at or before `tick`. */
export function countUpTo(items: { tick: number }[], tick: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.tick ?? tick) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}
