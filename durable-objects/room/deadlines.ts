import type { RoomParts } from "./parts.ts";
import { occupancyOf } from "./status.ts";

/* When a room must sleep, wake or have its alarm. All of it follows from the state of its parts. */

/** Well within the time for which a session counts as live. */
export const HEARTBEAT_MS = 20_000;

/** When the game's timer wakes the room. Never, unless it is sleeping. */
function timerAt({ life, writer, activity }: RoomParts): number {
  return activity.timerAt(writer, life.sleptAt ?? Infinity);
}

/** Whether the room has no reason to run its clock. */
export function isQuiet({ seats, writer, activity }: RoomParts, now: number): boolean {
  return activity.isQuiet(writer, seats.connected > 0, now);
}

/** Whether a sleeping room has something to play. */
export function isDueToWake(parts: RoomParts, now: number): boolean {
  return parts.cues.length > 0 || !isQuiet(parts, now) || now >= timerAt(parts);
}

/** Whether the room is sleeping, and D1 and the lobby have all that it owes them, so that it needs no heartbeat. */
export function isAtRest({ life, writer, activity, store, lobby }: RoomParts, now: number): boolean {
  const isListed = activity.listedUntil(writer.id) > now;
  return life.state === "sleeping" && isListed && !writer.hasUnsent && store.drained && lobby.upToDate;
}

/** The time of the room's next heartbeat, timeout or timer. */
export function nextAlarmAt(parts: RoomParts, now: number): number {
  const { life, seats, writer, activity, store } = parts;
  const isOver = occupancyOf(parts) === null && store.drained;
  const heartbeatAt = Math.max(now + HEARTBEAT_MS, isOver ? life.expiresAt : 0);
  return Math.min(
    isAtRest(parts, now) ? activity.listedUntil(writer.id) : heartbeatAt,
    life.state === "sleeping" ? activity.expiresAt(writer) : Infinity,
    timerAt(parts),
    seats.nextReleaseAt,
  );
}
