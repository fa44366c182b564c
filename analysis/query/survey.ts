import type { Entry, Failure } from "../../room/abi/entry.ts";
import { factsOf, type SegmentFacts } from "../../room/protocol/segment-facts.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { readSegments, type Stream } from "../../room/recording/stream.ts";

/** Of players, kinds of entry and flags, an answer names only the first so many. */
export const MAX_NAMED = 100;
const MAX_FAILURES = 10;

/** What a session's segments say without a replay. */
export interface Survey {
  /** Names by id, in the order they joined. */
  players: Map<string, string>;
  inputCount: number;
  eventCount: number;
  /** How often each kind of entry was logged. */
  kinds: Map<string, number>;
  failures: Failure[];
  /** What the game passed to `world.end()`, or null. */
  result: unknown;
  flags: SegmentFacts["flags"];
  /** The first reports and saved windows, which many failures may have pushed out of `flags`. */
  reports: SegmentFacts["flags"];
  /** In tick order. This and the rest grow with the session, so they are empty without `keepAll`. */
  log: Entry[];
  /** As recorded, by tick. */
  checksums: Map<number, string>;
  /** From which tick each player had a seat, or no longer had one. In tick order. */
  seatChanges: { tick: number; id: string; seated: boolean }[];
}

function keepDetails(survey: Survey, { keyframe, log, checksums, cues }: Segment): void {
  for (const entry of log) survey.log.push(entry);
  for (const { tick, checksum } of checksums) survey.checksums.set(tick, checksum);
  if (keyframe)
    for (const { id } of keyframe.players) survey.seatChanges.push({ tick: keyframe.tick, id, seated: true });
  for (const cue of cues) {
    if (cue.type === "join" || cue.type === "leave")
      survey.seatChanges.push({ tick: cue.tick, id: cue.player, seated: cue.type === "join" });
  }
}

/** Reads through a session once. It keeps a bounded summary or, with `keepAll`, every flag, entry and checksum too. */
export async function surveyOf(stream: Stream, { keepAll = false } = {}): Promise<Survey> {
  const survey: Survey = {
    ...{ players: new Map(), inputCount: 0, eventCount: 0, kinds: new Map(), failures: [], flags: [] },
    ...{ result: null, reports: [], log: [], checksums: new Map(), seatChanges: [] },
  };
  for await (const segment of readSegments(stream)) {
    const facts = factsOf(segment);
    for (const { id, name } of facts.players) survey.players.set(id, name);
    for (const { kind } of segment.log) survey.kinds.set(kind, (survey.kinds.get(kind) ?? 0) + 1);
    survey.result = facts.result ?? survey.result;
    survey.inputCount += facts.inputs;
    survey.eventCount += segment.log.length;
    survey.failures.push(...segment.failures.slice(0, MAX_FAILURES - survey.failures.length));
    for (const flag of facts.flags) if (keepAll || survey.flags.length < MAX_NAMED) survey.flags.push(flag);
    const reports = facts.flags.filter(({ kind }) => kind === "report" || kind === "save");
    survey.reports.push(...reports.slice(0, MAX_FAILURES - survey.reports.length));
    if (keepAll) keepDetails(survey, segment);
  }
  survey.log.sort((a, b) => a.tick - b.tick);
  return survey;
}
