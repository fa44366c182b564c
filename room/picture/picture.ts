import type { Description } from "../abi/description.ts";
import type { Entry } from "../abi/entry.ts";
import type { Frame } from "../abi/frame.ts";
import type { Seen } from "../abi/history.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { Hasher } from "../engine/hasher.ts";

/** Time is counted in quarters of a millisecond, and clocks in these parts of a tick, so that a track holds them exactly. */
export const STEPS_PER_MS = 4;
export const PARTS_PER_TICK = 400_000;

/** When a picture is drawn, and where its two clocks stand, in whole steps and parts. */
export interface Clocks {
  time: number;
  /** The interpolated past. With 0, the newest frame is shown as it is. */
  past: number;
  /** The predicted present. With 0, nothing is predicted. */
  present: number;
}

/** The world as one player is shown it at one instant. It is plain data. */
export interface Picture extends Pick<Frame, "tick" | "players" | "tunables" | "options" | "saved"> {
  /** In id order, the globals among them. */
  entities: readonly EntityData[];
  /** Those since the picture before. */
  events: Entry[];
  /** The two frames that interpolated fields are between. */
  seen: Seen;
  /** The newest frame that the client had. */
  frameTick: number;
  /** For each entity whose spawn was predicted: its id in the room, or until then in the predictor, and the one that it keeps in pictures. */
  keys: [id: number, key: number][];
}

/** Whether two pictures lie at the same point between the same frames. */
export function isSameSeen(a: Seen, b: Seen): boolean {
  return a.from === b.from && a.to === b.to && a.blend === b.blend;
}

/** Whether a game's pictures lie between frames. Any other game's show each frame as it arrives. */
export function isInterpolated({ entities, globals }: Description): boolean {
  return [globals, ...Object.values(entities)].some((fields) =>
    Object.values(fields).some(({ smooth }) => smooth),
  );
}

const hasher = new Hasher();
/** Values are frozen, and a large `json` field keeps most of its parts from one picture to the next. */
const hashes = new WeakMap<object, number>();

function hashOf(value: object): number {
  const known = hashes.get(value);
  if (known !== undefined) return known;
  // The wire may give an object its keys in another order than a replay does.
  const keys = Array.isArray(value) ? undefined : Object.keys(value).sort();
  const parts: unknown[] = keys?.flatMap((key) => [key, Reflect.get(value, key)]) ?? Object.values(value);
  const leaves = parts.map((part) => (typeof part === "object" && part !== null ? hashOf(part) : part));
  hasher.begin();
  for (const leaf of leaves) {
    if (typeof leaf === "number") hasher.number(leaf);
    else hasher.text(String(leaf));
  }
  const hash = hasher.integer();
  hashes.set(value, hash);
  return hash;
}

/** 32 bits that follow from a picture's tick and every value of its entities. */
export function hashPicture({ tick, entities }: Picture): number {
  return hashOf([tick, entities]) % 2 ** 32;
}
