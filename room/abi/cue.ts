import { z } from "zod";
import { tunableValueSchema } from "./description.ts";
import { failureSchema, tickSchema } from "./entry.ts";
import { seenSchema } from "./history.ts";
import { valuesSchema } from "./seed.ts";
import { phaseStateSchema } from "./snapshot.ts";

const inputSchema = z.looseObject({ type: z.string() });

/** What a player pressed: its type, and every field that the type declares. */
export type Input = z.infer<typeof inputSchema>;

const entityPatchSchema = z.looseObject({
  id: z.int32(),
  def: z.string().optional(),
  owner: z.string().nullable().optional(),
});

/** With `def`, an entity that replaces any other of that id. Without, only the fields that changed. */
export type EntityPatch = z.infer<typeof entityPatchSchema>;

const tick = tickSchema;
const player = z.string();
const bot = z.literal(true).optional();

export const cueSchema = z.discriminatedUnion("type", [
  z.object({
    tick,
    type: z.literal("join"),
    player,
    name: z.string(),
    bot,
    /** The player's saved data, as it was stored when they joined. Fields left out take their defaults. */
    saved: valuesSchema.optional(),
  }),
  z.object({ tick, type: z.literal("leave"), player }),
  z.object({
    tick,
    type: z.literal("input"),
    player,
    input: inputSchema,
    bot,
    /** The sender's own number for the input, which a frame's `ack` repeats. */
    seq: z.int().min(0).optional(),
    /** What the sender claims to have seen. The engine clamps it, and drops it unless the game has `rewind`. */
    seen: seenSchema.optional(),
  }),
  // The room's clock had stopped for this long. The time passes on the game's clock, so `onWake` may be due.
  z.object({ tick, type: z.literal("wake"), seconds: z.number().nonnegative() }),
  z.object({ tick, type: z.literal("tune"), name: z.string(), value: tunableValueSchema }),
  // A replay asks no bot, makes no frame and takes no keyframe, so their faults are recorded as cues.
  z.object({
    tick,
    type: z.literal("fault"),
    failure: failureSchema,
    /** Whom the room is to drop, while the others play on: the player whose bot threw, or `SPECTATOR`. */
    player: player.optional(),
  }),
  // An observed game reports its state instead of its inputs. `gone` applies before `set`.
  z.object({
    tick,
    type: z.literal("patch"),
    set: z.array(entityPatchSchema),
    gone: z.array(z.int32()),
    /** The numeric fields that changed, of entities that were there before, packed as bytes. */
    numbers: z.instanceof(Uint8Array).optional(),
    phases: z.array(phaseStateSchema).optional(),
  }),
]);

/** Anything that enters a simulation from outside. Cues and a keyframe decide all that follows. */
export type Cue = z.infer<typeof cueSchema>;
export type InputCue = Extract<Cue, { type: "input" }>;
export type FaultCue = Extract<Cue, { type: "fault" }>;

/** How many of the cues are players' inputs. */
export function countInputs(cues: Cue[]): number {
  return cues.filter(({ type }) => type === "input").length;
}
