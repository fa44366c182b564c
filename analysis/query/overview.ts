import type { Description, FieldDescriptions, FieldType } from "../../room/abi/description.ts";
import { kindsOf } from "../../room/engine/schema.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { type Lifetime, readLifetimes } from "./lifetimes.ts";
import { comparePositions, type Paging, type Position, readCursor, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { MAX_NAMED, surveyOf } from "./survey.ts";
import { fieldsOf, keyOf } from "./tags.ts";
import { extentOf, secondsAt } from "./time.ts";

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
  const { players, kinds, inputCount, eventCount, failures, reports, result } = await surveyOf(stream);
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
    result,
    failures,
    reports,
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
