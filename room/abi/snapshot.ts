import { z } from "zod";
import { tunableValueSchema } from "./description.ts";
import { tickSchema } from "./entry.ts";

const entityDataSchema = z.looseObject({ id: z.int32(), def: z.string(), owner: z.string().nullable() });

/** An entity as plain data, with its fields beside `id`, `def` and `owner`. */
export type EntityData = z.infer<typeof entityDataSchema>;

const playerSchema = z.object({ id: z.string(), name: z.string(), bot: z.boolean() });

export type Player = z.infer<typeof playerSchema>;

export const phaseStateSchema = z.object({
  type: z.string(),
  index: z.int(),
  fromTick: tickSchema,
  open: z.boolean(),
});

/** The latest phase of one type. `index` counts from 1. */
export type PhaseState = z.infer<typeof phaseStateSchema>;

export const snapshotSchema = z.object({
  tick: tickSchema,
  checksum: z.string(),
  nextId: z.int(),
  random: z.array(z.int32()).length(4),
  /** In the order they joined. */
  players: z.array(playerSchema),
  globals: z.record(z.string(), z.unknown()),
  /** Only the tunables that were set during play, so that other code keeps its own defaults. */
  tuned: z.record(z.string(), tunableValueSchema),
  /** In id order. */
  entities: z.array(entityDataSchema),
  resources: z.record(z.string(), z.union([z.string(), z.instanceof(Uint8Array)])),
  phases: z.array(phaseStateSchema),
  /** The invariants that do not hold now, and so are not reported again. */
  broken: z.array(z.string()),
  locked: z.boolean(),
  ended: z.enum(["end", "fault"]).nullable(),
});

/** The complete state at one tick. It names its fields, so that another build can restore it. */
export type Snapshot = z.infer<typeof snapshotSchema>;
