import { SEVERITIES } from "../../room/abi/constants.ts";
import type { Entry, Severity } from "../../room/abi/entry.ts";
import { OBSERVED_BUILD, type Segment } from "../../room/recording/segment.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import { type Lifetime, readLifetimes, requireLifetime, resolveKey } from "./lifetimes.ts";
import { type Paging, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { storedItems } from "./stored.ts";
import { surveyOf } from "./survey.ts";
import { hintOf, keyOf } from "./tags.ts";
import { extentOf, outsideText, type Period, rangeOf, secondsAt } from "./time.ts";

export interface EventQuestion extends Period, Paging {
  name?: string;
  severityMin?: Severity;
  key?: string;
}

/** An entry of the log, as the tools name its parts. */
export interface FoundEvent extends Pick<Entry, "tick" | "severity" | "source" | "entity"> {
  t: number;
  name: string;
  /** Null also where the entity never lived to the end of a tick, so that its kind is not known. */
  key: string | null;
  props: unknown;
}

/** The key of the entity with this id that lived nearest in time. It may be gone, and an observed game may reuse ids. */
function keyAt(lifetimes: Lifetime[], { entity, tick }: FoundEvent): string | null {
  const away = ({ fromTick, toTick }: TickRange): number => Math.max(0, fromTick - tick, tick - toTick);
  const [closest] = lifetimes.filter(({ id }) => id === entity).sort((a, b) => away(a) - away(b));
  return closest ? keyOf(closest) : null;
}

/** Finds the kinds of entities by a replay: of the events' own ticks and, failing that, of all before them. */
async function fillKeys(reader: SessionReader, events: FoundEvent[]): Promise<void> {
  const firstTick = extentOf(reader.stream).fromTick;
  for (const lookBack of [1, Number.POSITIVE_INFINITY]) {
    const lacking = events.filter(({ key, entity }) => key === null && entity !== null);
    if (lacking.length === 0) return;
    const ticks = lacking.map(({ tick }) => tick);
    const ids = new Set(lacking.map(({ entity }) => entity));
    const range = {
      fromTick: Math.max(firstTick, Math.min(...ticks) - lookBack),
      toTick: Math.max(...ticks),
    };
    const lifetimes = await readLifetimes(
      reader,
      { range },
      ({ id }) => (ids.has(id) ? id : undefined),
      Infinity,
    );
    for (const event of lacking) event.key = keyAt(lifetimes, event);
  }
}

/** The log's entries that match, in the order they were written. */
export async function findEvents(
  reader: SessionReader,
  question: EventQuestion,
): Promise<{ events: FoundEvent[]; cursor: string | null; hint?: string }> {
  const { stream } = reader;
  const { name, key, severityMin = "debug" } = question;
  const about = key === undefined ? undefined : await resolveKey(reader, key);
  const severities = SEVERITIES.slice(SEVERITIES.indexOf(severityMin));
  const matches = ({ kind, severity, entity }: Entry): boolean =>
    kind === (name ?? kind) && severities.includes(severity) && entity === (about?.id ?? entity);
  // The log holds only ids. Where these are never used again, a keyframe names most of them without a replay.
  const idsAreUnique = stream.header.build !== OBSERVED_BUILD;
  let keys = new Map<number | null, string>();
  const eventsOf = ({ keyframe, log }: Segment): FoundEvent[] => {
    if (keyframe && idsAreUnique)
      keys = new Map(keyframe.entities.map((entity) => [entity.id, keyOf(entity)]));
    return log.filter(matches).map(({ tick, kind, severity, source, entity, facts }) => {
      const t = secondsAt(stream, tick);
      return {
        t,
        tick,
        name: kind,
        severity,
        key: keys.get(entity) ?? null,
        props: JSON.parse(facts),
        source,
        entity,
      };
    });
  };
  const place = { range: rangeOf(stream, question), cursor: question.cursor };
  const { items, cursor } = await takePage(storedItems(stream, place, eventsOf), question);
  await fillKeys(reader, items);
  const events = items.filter((event) => !about || (event.key ?? keyOf(about)) === keyOf(about));
  if (events.length > 0) return { events, cursor };
  if (key !== undefined) await requireLifetime(reader, key);
  const hint =
    outsideText(stream, place.range) ??
    (name && hintOf("event", name, (await surveyOf(stream)).kinds.keys()));
  return { events, cursor, hint };
}
