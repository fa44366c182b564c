import type { Failure } from "../abi/entry.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { exactBytes } from "../exact-json.ts";
import { MAX_KEYFRAME_BYTES, MB } from "../limits.ts";

/** The same as `exactBytes`, without writing bytes out in base64. */
function storedBytes(value: unknown): number {
  return value instanceof Uint8Array ? 4 * Math.ceil(value.length / 3) + '"$b:"'.length : exactBytes(value);
}

/** The bytes of each resource, of each field over all entities of its kind, and of the other parts that can grow. */
function partSizes({ resources, globals, entities, history, saved, options }: Snapshot): Map<string, number> {
  const sizes = new Map<string, number>();
  const add = (part: string, bytes: number): void => void sizes.set(part, (sizes.get(part) ?? 0) + bytes);
  const addFields = (def: string, fields: object): void => {
    for (const [name, value] of Object.entries(fields))
      add(`the field ${def}.${name}`, name.length + storedBytes(value));
  };
  for (const [name, value] of Object.entries(resources)) add(`the resource ${name}`, storedBytes(value));
  addFields("globals", globals);
  for (const { id, def, owner, ...fields } of entities) addFields(def, fields);
  add("the past that rewind keeps", storedBytes(history ?? null));
  add("the players' saved data", storedBytes(saved ?? null));
  add("the room's options", storedBytes(options ?? null));
  return sizes;
}

/** The fault of a world that is too large to store, with the limit and its largest part. Nothing, if it fits. */
export function sizeFault(snapshot: Snapshot): Failure | undefined {
  let bytes = exactBytes({ ...snapshot, resources: Object.keys(snapshot.resources) });
  for (const saved of Object.values(snapshot.resources)) bytes += storedBytes(saved);
  if (bytes <= MAX_KEYFRAME_BYTES) return undefined;
  const [part, partBytes] = [...partSizes(snapshot)].reduce((most, next) =>
    next[1] > most[1] ? next : most,
  );
  // Rounded up, so that a size never reads as within the limit.
  const inMb = (size: number): string => `${Math.ceil((10 * size) / MB) / 10} MB`;
  const message = `the world is too large to store: its keyframe would be ${inMb(bytes)}, over the limit of ${inMb(MAX_KEYFRAME_BYTES)}; the largest part is ${part}, with ${inMb(partBytes)}`;
  return {
    tick: snapshot.tick,
    kind: "fault",
    system: "keyframe",
    message,
    file: null,
    line: null,
    fatal: true,
  };
}

/** Gives a snapshot that is to begin a segment, or throws its size fault as `game-fault`, where no tick can carry it. */
export function requireStorable(snapshot: Snapshot): Snapshot {
  const fault = sizeFault(snapshot);
  if (fault) throw new TickreelError("game-fault", fault.message);
  return snapshot;
}
