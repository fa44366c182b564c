import { z } from "zod";

const PLACE = /^(.+?):([1-9]\d{0,8})(?::\d+)?$/;

/** A line of the game's source, as in `game.ts:32`. A column after it, as editors and stack traces give, is ignored. */
export const placeSchema = z.string().regex(PLACE, "Expected a file and a line, such as game.ts:32");

/** The two parts of a text that fits `placeSchema`. */
export function splitPlace(place: string): { file: string; line: number } {
  const [, file = "", line] = PLACE.exec(place) ?? [];
  return { file, line: Number(line) };
}
