import { z } from "zod";
import type { FieldDescriptions } from "../abi/description.ts";
import type { SaveOperation } from "../abi/simulation.ts";

const MAX_ACCOUNT_ID_LENGTH = 256;

/** The body of `POST /games/:game/players`. An `id` is one of the maker's own accounts, whose ids may be numbers. */
export const playerRequestSchema = z.strictObject({
  id: z.union([z.string().min(1).max(MAX_ACCOUNT_ID_LENGTH), z.int().transform(String)]).optional(),
});

/** A player who is the same in every room of a game. */
export interface Identity {
  /** The id, which other players may know. */
  player: string;
  /** The secret that plays as this player. */
  token: string;
}

export const leaderboardQuerySchema = z.object({
  by: z.string("expected the name of a saved number, as in ?by=wins"),
  order: z.enum(["desc", "asc"]).default("desc"),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

/** A row of a leaderboard. A bigint's value is a decimal string. */
export interface Ranking<Value = number> {
  player: string;
  name: string;
  value: Value;
}

/** Changes to saved data from whole ticks of one session, in order. */
export interface SaveBatch {
  session: string;
  /** The saved fields, as the session's build declares them. */
  fields: FieldDescriptions;
  /** By player. One who has left, or who gave no name, may be missing. */
  names: Record<string, string>;
  operations: SaveOperation[];
}
