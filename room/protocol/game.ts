import { z } from "zod";
import { descriptionSchema } from "../abi/description.ts";
import { unpack } from "../exact-json.ts";
import { retentionSchema, usageSchema } from "./retention.ts";

export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/, "expected a build's hash: 64 hex digits");

const gameItemSchema = z.object({
  game: z.string(),
  /** The current build's hash. Null for a game that has sessions but was never published here. */
  build: z.string().nullable(),
  usage: usageSchema,
  retention: retentionSchema,
  /** Its stored builds. A file that several of them share counts once. */
  builds: z.object({ count: z.int(), bytes: z.int() }),
});

export type GameItem = z.infer<typeof gameItemSchema>;

/** `GET /games`. */
export const gameListSchema = z.object({ games: z.array(gameItemSchema) });

/** `GET /playable`: the slugs of the published games. */
export const playableSchema = z.object({ games: z.array(z.string()) });

/** The body of `PUT /games/:game`. */
export const publishRequestSchema = z.object({ build: hashSchema });

/** `POST /games/:game/token`. */
export const ingestTokenSchema = z.object({ game: z.string(), token: z.string() });

export const buildViewSchema = z.object({
  /** Sent as exact JSON. */
  description: z.preprocess(unpack, descriptionSchema),
  view: z.string().nullable(),
  assets: z.record(z.string(), z.string()),
  /** Only for a game that declares `predict`: an expression whose value is a `LoadPredictor`, and its modules in base64. */
  predictor: z.object({ code: z.string(), wasm: z.record(z.string(), z.string()) }).optional(),
});

/** `GET /builds/:hash/view`: all that a player's browser gets of a build. */
export type BuildView = z.infer<typeof buildViewSchema>;

/** Among the static assets, but never served. Each build and each source is beside it, as `<hash>.json`. */
export const EXAMPLES_INDEX = "examples/index.json";

/** The contents of `EXAMPLES_INDEX`: the games that a platform publishes by itself. */
export const examplesSchema = z.array(z.object({ game: z.string(), build: hashSchema }));
