import { z } from "zod";

/** The body of `POST /games/:game/rooms`. */
export const roomRequestSchema = z.strictObject({ options: z.unknown().optional() });

/** The body of `POST /games/:game/join`. */
export const joinRequestSchema = z.object({ options: z.unknown().optional(), watch: z.boolean().optional() });

const cap = z.int().min(1).max(1_000_000);

export const roomCapsSchema = z.strictObject({
  maxRooms: cap,
  maxRoomsPerAddress: cap,
  maxSleeping: cap,
  maxSleepingPerAddress: cap,
});

/** How many live rooms and sleeping matches a game may have, in all and opened from one address. */
export type RoomCaps = z.infer<typeof roomCapsSchema>;

/** An item of `GET /games/:game/rooms`. */
export interface RoomListing {
  room: string;
  players: number;
  /** Whether a new player would get a seat. */
  open: boolean;
  /** Present while its clock is stopped. */
  asleep?: true;
}
