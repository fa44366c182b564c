import type { Description } from "../../room/abi/description.ts";
import type { EntityData, Player, Snapshot } from "../../room/abi/snapshot.ts";
import { GLOBALS, GLOBALS_ID, kindsOf } from "../../room/engine/schema.ts";
import { refuseAbsent, resolveKey } from "./lifetimes.ts";
import { type Paging, type Position, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { type EntityRef, fieldsOf, keyOf, readTag, valueIn, valuesIn } from "./tags.ts";
import { type Moment, secondsAt, tickOf } from "./time.ts";

export interface ObjectState extends EntityRef {
  key: string;
  owner: string | null;
  values: Record<string, unknown>;
}

export interface WorldState extends Required<Moment> {
  objects: ObjectState[];
  /** With their saved data at this moment, if the game has any. */
  players: (Player & { saved?: Record<string, unknown> })[];
  /** The room's, if the game has any. */
  options?: Record<string, unknown>;
  tunables: Description["tunables"];
  cursor: string | null;
}

/** A snapshot's rows, as in the state table: the globals, if any are declared, and then the entities. */
function rowsOf(description: Description, { globals, entities }: Snapshot): EntityData[] {
  if (!Object.hasOwn(kindsOf(description), GLOBALS)) return entities;
  return [{ ...globals, id: GLOBALS_ID, def: GLOBALS, owner: null }, ...entities];
}

function stateOf(description: Description, data: EntityData, tags?: string[]): ObjectState {
  const { def, id, owner } = data;
  const values = tags?.length
    ? Object.fromEntries(tags.map((name) => [name, valueIn(data, readTag(description, def, name))]))
    : valuesIn(data, fieldsOf(description, def));
  return { key: keyOf(data), def, id, owner, values };
}

/** One entity's values at a moment. */
export async function getState(
  reader: SessionReader,
  { key, tags, ...moment }: Moment & { key: string; tags?: string[] },
): Promise<ObjectState & Required<Moment>> {
  const { stream, description } = reader;
  const tick = tickOf(stream, moment);
  const { def, id } = await resolveKey(reader, key);
  const rows = rowsOf(description, await reader.snapshotAt(tick));
  const data = rows.find((row) => row.id === id && row.def === def);
  if (!data) return refuseAbsent(reader, key, { fromTick: tick, toTick: tick });
  return { t: secondsAt(stream, tick), tick, ...stateOf(description, data, tags) };
}

/** Every entity at a moment, in id order. */
export async function getWorld(
  reader: SessionReader,
  question: Moment & Paging & { def?: string },
): Promise<WorldState> {
  const { stream, description } = reader;
  const tick = tickOf(stream, question);
  if (question.def !== undefined) fieldsOf(description, question.def);
  const snapshot = await reader.snapshotAt(tick);
  const objects = rowsOf(description, snapshot)
    .filter(({ def }) => def === (question.def ?? def))
    .sort((a, b) => a.id - b.id)
    .map((data): [Position, ObjectState] => [[data.id], stateOf(description, data)]);
  const { items, cursor } = await takePage(objects, question);
  const tunables = { ...description.tunables, ...snapshot.tuned };
  const players = snapshot.players.map((player) => {
    const saved = snapshot.saved?.find((each) => each.player === player.id);
    return { ...player, ...(saved && { saved: valuesIn(saved.values, description.saved ?? {}) }) };
  });
  const options = snapshot.options && { options: valuesIn(snapshot.options, description.options ?? {}) };
  return { t: secondsAt(stream, tick), tick, objects: items, players, ...options, tunables, cursor };
}
