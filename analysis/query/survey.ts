import type { Failure } from "../../room/abi/entry.ts";
import { factsOf } from "../../room/protocol/segment-facts.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { readSegments, type Stream } from "../../room/recording/stream.ts";

/** Of players, kinds of entry and flags, an answer names only the first so many. */
export const MAX_NAMED = 100;
export const MAX_FAILURES = 10;

/** What a session's segments say without a replay. */
export interface Survey {
  /** Names by id, in the order they joined. */
  players: Map<string, string>;
  inputCount: number;
  eventCount: number;
  /** How often each kind of entry was logged. */
  kinds: Map<string, number>;
  failures: Failure[];
  flags: Flag[];
}

export async function surveyOf(stream: Stream): Promise<Survey> {
  const survey: Survey = {
    players: new Map(),
    inputCount: 0,
    eventCount: 0,
    kinds: new Map(),
    failures: [],
    flags: [],
  };
  for await (const segment of readSegments(stream)) {
    const { players, inputs, flags } = factsOf(segment);
    for (const { id, name } of players) survey.players.set(id, name);
    for (const { kind } of segment.log) survey.kinds.set(kind, (survey.kinds.get(kind) ?? 0) + 1);
    survey.inputCount += inputs;
    survey.eventCount += segment.log.length;
    survey.failures.push(...segment.failures.slice(0, MAX_FAILURES - survey.failures.length));
    survey.flags.push(...flags.slice(0, MAX_NAMED - survey.flags.length));
  }
  return survey;
}
