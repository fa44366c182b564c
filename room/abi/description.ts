import { z } from "zod";
import { MAX_TICK_RATE } from "./constants.ts";

/** How long a room's clock runs with no input from a human, unless the game declares `idleSeconds`. */
export const DEFAULT_IDLE_SECONDS = 600;

const fieldSchema = z.object({
  type: z.enum(["number", "int", "bigint", "boolean", "string", "vec2", "vec3", "json"]),
  default: z.unknown(),
  min: z
    .custom<number | bigint>((bound) => typeof bound === "number" || typeof bound === "bigint")
    .optional(),
  max: z
    .custom<number | bigint>((bound) => typeof bound === "number" || typeof bound === "bigint")
    .optional(),
  maxLength: z.int().optional(),
  /** With false, a client may send NaN and the infinities. */
  finite: z.boolean().optional(),
  visible: z.enum(["all", "owner", "none"]).optional(),
  smooth: z.union([z.boolean(), z.literal("angle")]).optional(),
  /** The name or names that the field had in earlier builds. */
  was: z.union([z.string(), z.array(z.string())]).optional(),
});

const fieldsSchema = z.record(z.string(), fieldSchema);

/** Unlike `z.number()`, this admits NaN and the infinities. */
export const tunableValueSchema = z.custom<number | boolean | string>(
  (value) => ["number", "boolean", "string"].includes(typeof value),
  "expected a number, a boolean or a string",
);

export const descriptionSchema = z.object({
  name: z.string(),
  tickRate: z.number().positive().max(MAX_TICK_RATE),
  keyframeSeconds: z.number().positive(),
  maxPlayers: z.int().positive(),
  reconnectSeconds: z.number().nonnegative(),
  entities: z.record(z.string(), fieldsSchema),
  globals: fieldsSchema,
  inputs: z.record(z.string(), fieldsSchema),
  tunables: z.record(z.string(), tunableValueSchema),
  systems: z.array(z.string()),
  invariants: z.array(z.string()),
  hasBot: z.boolean(),
  /** Whether a `visible` rule may hide whole entities. Builds of abi 1 do not say. */
  hasVisible: z.boolean().optional(),
  // Each part below is present only if the game declares it.
  options: fieldsSchema.optional(),
  saved: fieldsSchema.optional(),
  /** How many may watch a room without a seat. */
  spectators: z.int().nonnegative().optional(),
  sleep: z.object({ afterSeconds: z.number().nonnegative(), keepDays: z.number().positive() }).optional(),
  /** In place of `DEFAULT_IDLE_SECONDS`. With false, the clock never stops for want of input. */
  idleSeconds: z.union([z.number().positive(), z.literal(false)]).optional(),
  /** By kind, the fields whose recent past `world.seenBy` shows. */
  rewind: z.record(z.string(), z.array(z.string())).optional(),
  /** The systems that clients run ahead of the room, in declared order. */
  predict: z.array(z.string()).optional(),
});

/** Everything that a game declares, without its code. */
export type Description = z.infer<typeof descriptionSchema>;
export type FieldDescription = z.infer<typeof fieldSchema>;
export type FieldDescriptions = Record<string, FieldDescription>;
export type FieldType = FieldDescription["type"];
export type TunableValue = z.infer<typeof tunableValueSchema>;
