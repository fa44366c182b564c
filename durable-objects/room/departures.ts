import { SPECTATOR } from "../../room/abi/frame.ts";
import { CLOSE_CODES } from "../../room/protocol/socket.ts";
import { holdSecondsOf } from "./activity.ts";
import type { RoomParts } from "./parts.ts";

/* What becomes of a seat whose player has dropped, left or fallen silent. */

/** Starts the wait of a seat whose socket has closed. That of a player who has left is over at once. */
export function holdSeat(parts: RoomParts, player: string, now: number, hasLeft = false): void {
  if (player === SPECTATOR) return;
  parts.activity.see(now);
  parts.seats.hold(player, now + (hasLeft ? 0 : holdSecondsOf(parts.writer.description) * 1000));
}

/** Gives up silent sockets and overdue seats, and every seat of a room that has slept for too long. */
export function releaseOverdue(parts: RoomParts, now: number): void {
  const { life, seats, connections, writer, activity } = parts;
  if (life.state !== "sleeping") {
    for (const player of connections.closeSilent(now)) holdSeat(parts, player, now);
  } else if (now >= activity.expiresAt(writer)) {
    connections.closeAll(CLOSE_CODES.ended, "nobody has played for too long");
    for (const { id } of seats.humans) holdSeat(parts, id, now, true);
  }
  seats.releaseOverdue(now);
}
