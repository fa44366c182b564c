import type { FieldType } from "./description.ts";

/*
 * A `Frame` as bytes. Builds write it and `tickreel/client` reads it, so a change to it needs a new encoding's name.
 *
 *   frame   flags (1 byte), [tick], [ack + 1, or 0 for none], [text: dt], [text: the frame's other keys],
 *           [how many events, event…], record…
 *   event   a label's index * 2 + 1 if it is new, [text: that label], its tick, text: its entity, text: its facts.
 *           A label is the rest of the entry.
 *   record  zigzag(id - the previous record's id) * 3 + its type, then for
 *             update     columns
 *             introduce  a shape's index, [text: that shape, if it is the next new one], columns
 *             remove     nothing
 *   columns a mask with a bit for each, in whole bytes, then the value of each whose bit is set. They are the
 *           owner and then the shape's fields, a vector's axes one by one. An entity starts with no owner and zeros.
 *   number  1 byte: PLAIN, how many zero bytes lead (3 bits), how many bytes follow (4 bits); the rest are zero.
 *           Together they are the big-endian float64 XOR the column's last one or, with PLAIN, the float64 itself.
 *           Or 1 byte: a place (4 bits) and MOVED. Then it is the last one + rate * dt, where the rate is what this
 *           frame leaves in the column that is place - RATE_REACH further on. A rate is never MOVED itself.
 *   json    how many edits, then for each: its path's length * 3 + its type, the keys, and for
 *             set     text          delete  nothing          splice  at, remove, text
 *   key     index * 2, or 1 and then text
 *   text    its length in bytes, then exact JSON in UTF-8. Strings, bigints and owners are texts.
 *
 * Integers are LEB128. A whole frame starts again, with no entities, shapes or ack, after tick -1.
 */

/** What a frame's first byte says. Without `tick` it is of the next tick, and without `ack` it has the last one's. */
export const FLAGS = { whole: 1, tick: 2, ack: 4, rest: 8, dt: 16, events: 32 } as const;

/** The types of a frame's records, and of a `json` field's edits. */
export const RECORDS = { update: 0, introduce: 1, remove: 2 } as const;
export const EDITS = { set: 0, delete: 1, splice: 2 } as const;
export const TYPE_COUNT = 3;

/** In a number's first byte. */
export const PLAIN = 0x80;
export const MOVED = 0x0f;
export const RATE_REACH = 8;

/** A kind as one viewer is sent it: its name, and the fields that the viewer may see. */
export type Shape = [def: string, fields: [name: string, type: FieldType][]];
