import { z } from "zod";
import { tunableValueSchema } from "./description.ts";
import { tickSchema } from "./entry.ts";
import { entityDataSchema, historySchema } from "./history.ts";
import { keySchema, originSchema, valuesSchema } from "./seed.ts";

/** An entity as plain data, with its fields beside `id`, `def` and `owner`. */
export type EntityData = z.infer<typeof entityDataSchema>;

const playerSchema = z.object({ id: z.string(), name: z.string(), bot: z.boolean() });

/** One who has joined the world. */
export type Player = z.infer<typeof playerSchema>;

export const phaseStateSchema = z.object({
  type: z.string(),
  index: z.int(),
  fromTick: tickSchema,
  open: z.boolean(),
});

/** The latest phase of one type. `index` counts from 1. */
export type PhaseState = z.infer<typeof phaseStateSchema>;

const randomStateSchema = z.union([
  z.object({ generator: z.literal("chacha20"), key: keySchema, draws: z.int().min(0) }),
  z.array(z.int32()).length(4),
]);

/** Where a random generator stands: ChaCha20's key and position or, from version 1, sfc32's four words. */
export type RandomState = z.infer<typeof randomStateSchema>;

const savedSchema = z.object({ player: z.string(), bot: z.boolean(), values: valuesSchema });

/** One player's saved data: as at the join, plus the session's own changes. */
export type SavedData = z.infer<typeof savedSchema>;

export const snapshotSchema = z.object({
  tick: tickSchema,
  checksum: z.string(),
  nextId: z.int(),
  random: randomStateSchema,
  /** These two are absent from a world that began with a bare number for its seed. */
  loadSeed: originSchema.shape.loadSeed.optional(),
  startTime: originSchema.shape.startTime.optional(),
  options: valuesSchema.optional(),
  /** Of the players, and of those who left last. */
  saved: z.array(savedSchema).optional(),
  /** How long the room has slept in all, which passes on the game's clock but takes no ticks. */
  sleptMs: z.number().nonnegative().optional(),
  /** When `onWake` is due, in milliseconds since tick 0 on the game's clock. */
  wakeAtMs: z.number().nonnegative().optional(),
  /** In the order they joined. */
  players: z.array(playerSchema),
  globals: valuesSchema,
  /** Only the tunables that were set during play, so that other code keeps its own defaults. */
  tuned: z.record(z.string(), tunableValueSchema),
  /** In id order. */
  entities: z.array(entityDataSchema),
  resources: z.record(z.string(), z.union([z.string(), z.instanceof(Uint8Array)])),
  history: historySchema.optional(),
  phases: z.array(phaseStateSchema),
  /** The invariants that do not hold now, and so are not reported again. */
  broken: z.array(z.string()),
  locked: z.boolean(),
  ended: z.enum(["end", "fault"]).nullable(),
});

/** The complete state at one tick. It names its fields, so that another build can restore it. */
export type Snapshot = z.infer<typeof snapshotSchema>;
