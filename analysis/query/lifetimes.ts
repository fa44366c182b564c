import { kindsOf } from "../../room/engine/schema.ts";
import { showValue } from "../../room/engine/values.ts";
import { TickreelError } from "../../room/errors.ts";
import { nearest } from "../../room/nearest.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import { MAX_PAGE_ITEMS } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { readRuns, type Selection } from "./runs.ts";
import { type EntityRef, keyOf, readKey } from "./tags.ts";
import { extentOf } from "./time.ts";

/** An entity, from the first tick that has it to the last. */
export interface Lifetime extends EntityRef, TickRange {}

/** The lifetimes of the entities that `rank` puts first. An entity that it gives no rank is left out. */
export async function readLifetimes(
  reader: SessionReader,
  selection: Selection,
  rank: (entity: EntityRef) => number | undefined,
  count = MAX_PAGE_ITEMS + 1,
): Promise<Lifetime[]> {
  let kept = new Map<string, Lifetime & { place: number }>();
  /** The rank of the last that is kept, once there are enough. */
  let cutoff = Number.POSITIVE_INFINITY;
  for await (const { runs } of readRuns(reader, selection)) {
    for (const run of runs) {
      const place = rank(run);
      if (place === undefined || place > cutoff) continue;
      const { def, id, fromTick, toTick } = run;
      const known = kept.get(keyOf(run));
      if (known) known.toTick = toTick;
      else kept.set(keyOf(run), { def, id, fromTick, toTick, place });
    }
    const first = [...kept].sort(([, a], [, b]) => a.place - b.place).slice(0, count);
    cutoff = first[count - 1]?.[1].place ?? cutoff;
    kept = new Map(first);
  }
  return Array.from(kept.values(), ({ place: _place, ...lifetime }) => lifetime);
}

/** The real entities nearest to a key: those of the nearest kind, by how near their ids are. */
async function nearestLifetimes(reader: SessionReader, key: string): Promise<Lifetime[]> {
  const typed = readKey(key) ?? { def: key, id: Number(key) || 0 };
  const kinds = Object.keys(kindsOf(reader.description));
  const defs = nearest(typed.def, kinds, kinds.length);
  const rank = ({ def, id }: EntityRef): number =>
    id === typed.id ? defs.indexOf(def) / defs.length : defs.indexOf(def) * 2 ** 33 + Math.abs(id - typed.id);
  return readLifetimes(reader, { range: extentOf(reader.stream) }, rank, 8);
}

/** Throws unless the entity lived at some time. It replays the whole session, so it is for when nothing was found. */
export async function requireLifetime(reader: SessionReader, key: string): Promise<Lifetime> {
  const lifetimes = await nearestLifetimes(reader, key);
  const typed = readKey(key);
  const own = lifetimes.find(({ def, id }) => def === typed?.def && id === typed.id);
  if (own) return own;
  const hint = lifetimes.length > 0 ? `the nearest are ${lifetimes.map(keyOf).join(", ")}` : "it has none";
  const message = `session ${reader.stream.header.session} has no entity ${showValue(key)}; ${hint}`;
  throw new TickreelError("unknown-entity", message);
}

/** Throws for an entity with no state in a range, saying when it did live or which real keys are nearest. */
export async function refuseAbsent(reader: SessionReader, key: string, range: TickRange): Promise<never> {
  const { fromTick, toTick } = await requireLifetime(reader, key);
  const when =
    range.fromTick === range.toTick ? `tick ${range.toTick}` : `ticks ${range.fromTick} to ${range.toTick}`;
  throw new TickreelError(
    "unknown-entity",
    `${key} has no state at ${when}; it is first seen at tick ${fromTick}, and last at tick ${toTick}`,
  );
}

/** The entity that a key names, if the game has its kind. */
export async function resolveKey(reader: SessionReader, key: string): Promise<EntityRef> {
  const identity = readKey(key);
  const declared = identity && Object.hasOwn(kindsOf(reader.description), identity.def);
  return declared ? identity : requireLifetime(reader, key);
}
