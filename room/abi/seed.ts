import { z } from "zod";

/** The latest time that `Date` can hold. */
const MAX_TIME = 8.64e15;

/** Milliseconds since 1970. */
export const timeSchema = z.int().min(0).max(MAX_TIME);

/** 256 bits, in hex. */
export const keySchema = z.string().regex(/^[0-9a-f]{64}$/, "expected 64 hex digits");

/** The values of declared fields, by name. */
export const valuesSchema = z.record(z.string(), z.unknown());

/** Values by the name of their field. */
export type FieldValues = z.infer<typeof valuesSchema>;

export const originSchema = z.object({
  /** The key of the world's random generator. */
  key: keySchema,
  /** The key of the generator that the game's modules draw from while they load. */
  loadSeed: keySchema,
  /** What `Date.now()` gives at tick 0. */
  startTime: timeSchema,
  /** The room's options. Those left out take their defaults. */
  options: valuesSchema.optional(),
});

/** Everything that a new world is made from, besides its build. No client may learn the key or the load seed. */
export type Origin = z.infer<typeof originSchema>;

export const seedSchema = z.union([originSchema, z.number()]);

/**
 * What `create` takes. A bare number is how sessions of version 1 began, and still replay: it seeds sfc32,
 * modules load with the same random numbers in every world, and the clock starts in 1970.
 */
export type Seed = z.infer<typeof seedSchema>;
