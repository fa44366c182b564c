import type { Entry } from "../abi/entry.ts";
import { SEVERITIES, type Severity } from "../engine/log.ts";
import type { Segment } from "../recording/segment.ts";
import type { TickRange } from "../recording/stream.ts";
import { type Lifetime, readLifetimes, requireLifetime, resolveKey } from "./lifetimes.ts";
import { type Paging, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { storedItems } from "./stored.ts";
import { keyOf } from "./tags.ts";
import { extentOf, type Period, rangeOf, secondsAt } from "./time.ts";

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

/** An entry may be about an entity that is gone, and an observed game may use an id again for another kind. */
function keyAt(lifetimes: Lifetime[], { entity, tick }: FoundEvent): string | null {
  const away = ({ fromTick, toTick }: TickRange): number => Math.max(0, fromTick - tick, tick - toTick);
  const [closest] = lifetimes.filter(({ id }) => id === entity).sort((a, b) => away(a) - away(b));
  return closest ? keyOf(closest) : null;
}

/** The log holds only ids. Their kinds come from a replay: of the events' own ticks and, failing that, of all. */
async function fillKeys(reader: SessionReader, events: FoundEvent[]): Promise<void> {
  const extent = extentOf(reader.stream);
  for (const whole of [false, true]) {
    const lacking = events.filter(({ key, entity }) => key === null && entity !== null);
    if (lacking.length === 0) return;
    const ticks = lacking.map(({ tick }) => tick);
    const ids = new Set(lacking.map(({ entity }) => entity));
    const around = {
      fromTick: Math.max(extent.fromTick, Math.min(...ticks) - 1),
      toTick: Math.max(...ticks),
    };
    const range = whole ? extent : around;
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
): Promise<{ events: FoundEvent[]; cursor: string | null }> {
  const { stream } = reader;
  const { name, key, severityMin = "debug" } = question;
  const about = key === undefined ? undefined : await resolveKey(reader, key);
  const severities = SEVERITIES.slice(SEVERITIES.indexOf(severityMin));
  const matches = ({ kind, severity, entity }: Entry): boolean =>
    kind === (name ?? kind) && severities.includes(severity) && entity === (about?.id ?? entity);
  const eventsOf = ({ log }: Segment): FoundEvent[] =>
    log.filter(matches).map(({ tick, kind, severity, source, entity, facts }) => {
      const t = secondsAt(stream, tick);
      return { t, tick, name: kind, severity, key: null, props: JSON.parse(facts), source, entity };
    });
  const place = { range: rangeOf(stream, question), cursor: question.cursor };
  const { items, cursor } = await takePage(storedItems(stream, place, eventsOf), question);
  await fillKeys(reader, items);
  const events = items.filter((event) => !about || (event.key ?? keyOf(about)) === keyOf(about));
  if (key !== undefined && events.length === 0) await requireLifetime(reader, key);
  return { events, cursor };
}
