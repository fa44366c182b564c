import { z } from "zod";
import { cueSchema } from "../../room/abi/cue.ts";
import { failureSchema, tickSchema } from "../../room/abi/entry.ts";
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
});

const sessionRecordSchema = z.object({
  /** The open segment, but for its keyframe, which is stored once, beside the record. */
  open: z.looseObject({ header: z.looseObject({ keyframe: z.boolean() }) }),
  /** Of the newest segment that holds a keyframe. */
  keyframeSeq: seqSchema,
  /** By player, the `seq` of their next track segment. */
  trackSeqs: z.record(z.string(), seqSchema),
  locked: z.boolean(),
  failure: failureSchema.nullable(),
  ended: endingSchema.nullable(),
  endedAt: z.number().nullable(),
});

const roomRecordSchema = z.object({
  /** Version 1 differs only in its outbox, whose rows hold one piece each. */
  format: z.literal(["tickreel-room/1", ROOM_FORMAT]),
  /** An object that an alarm wakes is not told its name. */
  address: z.object({ game: nameSchema, room: roomNameSchema }),
  session: sessionRecordSchema,
  seats: z.array(seatRecordSchema),
  cues: z.array(cueSchema),
  paused: z.boolean(),
  speed: z.literal(SPEEDS),
  /** Entries since the room's last start. */
  logged: z.int(),
  /** How often the room has been resumed at this very tick. */
  resumed: z.object({ tick: tickSchema, times: z.int() }),
});

/** A room's stored state: all that it needs after a restart, besides its closed segments. It is exact JSON. */
export type RoomRecord = z.infer<typeof roomRecordSchema>;
export type SeatRecord = z.infer<typeof seatRecordSchema>;
export type SessionRecord = z.infer<typeof sessionRecordSchema>;

export function parseRecord(text: string): RoomRecord {
  const json = parseExact(text);
  refuseNewerFormat(z.object({ format: z.string() }).safeParse(json).data?.format, ROOM_FORMAT);
  return parseAs(roomRecordSchema, json, "internal", "the room's record");
}
