import type { Description, FieldDescriptions, FieldType } from "../abi/description.ts";
import type { Failure } from "../abi/entry.ts";
import { factsOf } from "../api/segment-facts.ts";
import type { Flag } from "../api/session.ts";
import { kindsOf } from "../engine/schema.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import { type Lifetime, readLifetimes } from "./lifetimes.ts";
import { comparePositions, type Paging, type Position, readCursor, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { fieldsOf, keyOf } from "./tags.ts";
import { extentOf, secondsAt } from "./time.ts";

/** Of players, kinds of entry, failures and flags, an overview names only the first so many. */
const MAX_NAMED = 100;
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

function typesOf(fields: FieldDescriptions): Record<string, FieldType> {
  return Object.fromEntries(Object.entries(fields).map(([name, { type }]) => [name, type]));
}

function variablesOf(description: Description, only: string | undefined): object[] {
  return Object.entries(kindsOf(description))
    .filter(([def]) => def === (only ?? def))
    .flatMap(([def, fields]) => Object.entries(typesOf(fields)).map(([tag, type]) => ({ def, tag, type })));
}

/** The names that other questions need: entities, fields, kinds of entry, inputs and systems. */
export async function describeSession(
  reader: SessionReader,
  question: Paging & { def?: string },
): Promise<object> {
  const { stream, description, session } = reader;
  const { def } = question;
  if (def !== undefined) fieldsOf(description, def);
  const range = extentOf(stream);
  const [firstId = 0] = readCursor(question.cursor);
  const defs = Object.keys(kindsOf(description));
  const lifetimes = await readLifetimes(reader, { range, def }, ({ id }) => (id >= firstId ? id : undefined));
  const objects = lifetimes
    .map((lifetime): [Position, Lifetime & { key: string }] => [
      [lifetime.id, defs.indexOf(lifetime.def)],
      { key: keyOf(lifetime), ...lifetime },
    ])
    .sort(([a], [b]) => comparePositions(a, b));
  const { items, cursor } = await takePage(objects, question);
  const { players, kinds, inputCount, eventCount, failures, flags } = await surveyOf(stream);
  return {
    game: stream.game,
    tickRate: stream.header.tickRate,
    ...range,
    tMin: secondsAt(stream, range.fromTick),
    tMax: secondsAt(stream, range.toTick),
    live: session.live,
    observed: stream.header.build === OBSERVED_BUILD,
    continues: stream.header.continues,
    git: session.sandbox.info.git,
    players: [...players].slice(0, MAX_NAMED).map(([id, name]) => ({ id, name })),
    failures,
    reports: flags.filter(({ kind }) => kind === "report" || kind === "save").slice(0, MAX_FAILURES),
    eventCount,
    eventNames: Object.fromEntries([...kinds].slice(0, MAX_NAMED)),
    inputCount,
    inputTypes: Object.fromEntries(
      Object.entries(description.inputs).map(([type, fields]) => [type, typesOf(fields)]),
    ),
    systems: description.systems,
    invariants: description.invariants,
    tunables: description.tunables,
    variables: variablesOf(description, def),
    objects: items,
    cursor,
  };
}
