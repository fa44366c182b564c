import { z } from "zod";
import { MAX_PAGE_ITEMS } from "../query/page.ts";

export const session = z
  .string()
  .default("last")
  .describe('A session\'s id from list_sessions, or "last" for the newest that can be watched');

export const otherCode = z
  .string()
  .optional()
  .describe("A game's folder: ask about the recorded inputs played on its present code. Only over stdio");

export const key = z
  .string()
  .describe('An entity as <def>_<id>, such as "car_3". The globals are "globals_0"');

export const tag = z
  .string()
  .describe('A field\'s name, such as "speed"; one component of a vector, such as "pos_y"; or "owner"');

export const def = z.string().describe('A kind of entity, such as "car"');

export const moment = {
  t: z.number().optional().describe("Seconds of play. With neither t nor tick, the session's last tick"),
  tick: z.int().optional().describe("Instead of t. Prefer it when an earlier answer gave you a tick"),
};

export const period = {
  from: z.number().optional().describe("Seconds of play, included. The default is the session's start"),
  to: z.number().optional().describe("Seconds of play, included. The default is the session's end"),
  fromTick: z.int().optional().describe("Instead of from"),
  toTick: z.int().optional().describe("Instead of to"),
};

export const paging = {
  limit: z
    .int()
    .positive()
    .optional()
    .describe(`Items in a page; at most ${MAX_PAGE_ITEMS}, and fewer if long`),
  cursor: z
    .string()
    .optional()
    .describe("For the next page: the previous answer's cursor, with the same other arguments"),
};
