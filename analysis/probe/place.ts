import { z } from "zod";

/** A line of the game's source, as in `game.ts:32`. */
export const placeSchema = z
  .string()
  .regex(/^.+:[1-9]\d{0,8}$/, "Expected a file and a line, such as game.ts:32");

/** The two parts of a text that fits `placeSchema`. */
export function splitPlace(place: string): { file: string; line: number } {
  const colon = place.lastIndexOf(":");
  return { file: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
}
