import { z } from "zod";
import { tickSchema } from "./entry.ts";

export const entityDataSchema = z.looseObject({
  id: z.int32(),
  def: z.string(),
  owner: z.string().nullable(),
});

export const seenSchema = z.object({ from: tickSchema, to: tickSchema, blend: z.number().min(0).max(1) });

/** The picture that a player was looking at: the ticks of two frames, and how far it was from one to the other. */
export type Seen = z.infer<typeof seenSchema>;

const teleportSchema = z.object({ id: z.int32(), field: z.string() });

/** A smooth field of one entity that jumped, and so must not glide. */
export type Teleport = z.infer<typeof teleportSchema>;

const pastTickSchema = z.object({
  tick: tickSchema,
  /** Those of the `rewind` kinds, with only the fields that are rewound. */
  entities: z.array(entityDataSchema),
  /** Since the tick before. */
  teleports: z.array(teleportSchema),
  /** For a game with `visible`: each player of that tick, and the entities that they were not sent. */
  sights: z.array(z.object({ player: z.string(), hidden: z.array(z.int32()) })).optional(),
});

/** What `rewind` keeps of the end of one tick. */
export type PastTick = z.infer<typeof pastTickSchema>;

export const historySchema = z.object({
  /** Oldest first, up to the world's own tick. */
  ticks: z.array(pastTickSchema),
  /** The entities of those ticks that have since been despawned, with all of their fields. */
  despawned: z.array(entityDataSchema),
  /** What each player last claimed to see, and the newest tick at that time. */
  claims: z.array(seenSchema.extend({ player: z.string(), newest: tickSchema })),
  /** What teleports are judged by. */
  topSpeeds: z.array(z.tuple([z.string(), z.number()])),
});

/** The recent past of a game that declares `rewind`. */
export type HistoryData = z.infer<typeof historySchema>;
