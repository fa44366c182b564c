import { z } from "zod";
import { cueSchema } from "../../room/abi/cue.ts";
import { failureSchema, tickSchema } from "../../room/abi/entry.ts";
import { valuesSchema } from "../../room/abi/seed.ts";
import { parseExact } from "../../room/exact-json.ts";
import { parseAs, refuseNewerFormat } from "../../room/parse.ts";
import { autoplaySchema, endingSchema, roomNameSchema, SPEEDS } from "../../room/protocol/socket.ts";
import { nameSchema, seqSchema } from "../../room/recording/segment.ts";

export const ROOM_FORMAT = "tickreel-room/2";

const seatRecordSchema = z.object({
  id: z.string(),
  name: z.string(),
  bot: z.boolean(),
  /** The secret that takes this seat back. */
  resume: z.string(),
  /** When a seat whose socket has dropped is given up. Null while it is connected. */
  releaseAt: z.number().nullable(),
  autoplay: autoplaySchema.nullable(),
  /** The game's `bot` threw for this bot's seat, and no longer drives it. */
  botFailed: z.literal(true).optional(),
  /** The highest `seq` of its inputs, taken or refused. */
  seq: z.int().optional(),
});

const activityRecordSchema = z.object({
  /** Of the last cue, and of the last thing that a human did. */
  cueTick: tickSchema.nullable(),
  pressTick: tickSchema,
  /** When a human last did anything, connecting and dropping included. */
  seenAt: z.number(),
  /** The seconds on the game's clock until `onWake` is due. */
  wakeIn: z.number().nullable(),
  /** What D1 was told of how long a sleeping session stays live. */
  listed: z.object({ session: z.string(), until: z.number() }).nullable(),
});

const sessionRecordSchema = z.object({
  /** The open segment, but for its keyframe, which is stored once, beside the record. */
  open: z.looseObject({ header: z.looseObject({ keyframe: z.boolean() }) }),
  /** Of the newest segment that holds a keyframe. */
  keyframeSeq: seqSchema,
  /** The `seq` of each track's next segment. */
  trackSeqs: z.record(z.string(), seqSchema),
  locked: z.boolean(),
  failure: failureSchema.nullable(),
  ended: endingSchema.nullable(),
  endedAt: z.number().nullable(),
});

const roomRecordSchema = z.object({
  /** Version 1 lacks the optional parts, and its outbox's rows hold one piece each. */
  format: z.literal(["tickreel-room/1", ROOM_FORMAT]),
  /** An object that an alarm wakes is not told its name. */
  address: z.object({ game: nameSchema, room: roomNameSchema }),
  session: sessionRecordSchema,
  seats: z.array(seatRecordSchema),
  cues: z.array(cueSchema),
  options: valuesSchema.optional(),
  activity: activityRecordSchema.optional(),
  /** When the clock stopped, if the room is sleeping. */
  sleptAt: z.number().optional(),
  paused: z.boolean(),
  speed: z.literal(SPEEDS),
  /** Entries since the room's last start. */
  logged: z.int(),
  /** How often the room has been resumed at this very tick. */
  resumed: z.object({ tick: tickSchema, times: z.int() }),
});

/** A room's stored state: all that it needs after a restart, besides its closed segments. It is exact JSON. */
export type RoomRecord = z.infer<typeof roomRecordSchema>;
export type ActivityRecord = z.infer<typeof activityRecordSchema>;
export type SeatRecord = z.infer<typeof seatRecordSchema>;
export type SessionRecord = z.infer<typeof sessionRecordSchema>;

export function parseRecord(text: string): RoomRecord {
  const json = parseExact(text);
  refuseNewerFormat(z.object({ format: z.string() }).safeParse(json).data?.format, ROOM_FORMAT);
  return parseAs(roomRecordSchema, json, "internal", "the room's record");
}
