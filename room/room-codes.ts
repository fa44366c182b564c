import { randomName } from "./names.ts";

/*
 * A private room's code is 40 random bits, written as K3X-9F-2AB. Makers also name rooms freely, so the shape is one
 * that their names rarely have: only then can a mistyped code be refused, and not open a new room of that name.
 */

const SHAPE = /^[a-z0-9]{3}-[a-z0-9]{2}-[a-z0-9]{3}$/i;
/** The shape in capitals, with a character dropped or doubled. */
const NEAR_SHAPE = /^(?=.{9,11}$)[A-Z0-9]{2,4}-[A-Z0-9]{1,3}-[A-Z0-9]{2,4}$/;
/** The letters that no code has. A typo may bring one; words such as "tug-of-war" have more. */
const FOREIGN_LETTERS = /[ilou]/gi;

function format(characters: string): string {
  return `${characters.slice(0, 3)}-${characters.slice(3, 5)}-${characters.slice(5, 8)}`.toUpperCase();
}

/** A new code. */
export function randomRoomCode(): string {
  return format(randomName());
}

/** Whether a room's name is meant as a code, rightly typed or not. */
export function isRoomCode(room: string): boolean {
  return (SHAPE.test(room) || NEAR_SHAPE.test(room)) && (room.match(FOREIGN_LETTERS) ?? []).length <= 1;
}

/** The one spelling of a room's name. A code ignores case, and any other name does not. */
export function canonicalRoom(room: string): string {
  return isRoomCode(room) ? room.toUpperCase() : room;
}

/** The code that someone typed, whatever its case, spaces and hyphens, with O read as 0 and I or L as 1. */
export function readRoomCode(typed: string): string | undefined {
  const characters = typed
    .replace(/[\s\p{Pd}]/gu, "")
    .replace(/o/gi, "0")
    .replace(/[il]/gi, "1");
  return /^[a-z0-9]{8}$/i.test(characters) ? format(characters) : undefined;
}
