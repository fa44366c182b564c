import type { RoomStatus } from "../../room/protocol/socket.ts";
import type { Occupancy } from "../host.ts";
import type { RoomParts } from "./parts.ts";

/* A room's state as plain data: for its owner, and for the lobby. */

/** The status as the owner sees it. */
export function statusOf({ life, seats, cues, connections, writer }: RoomParts): RoomStatus {
  const { id: session, build, tick, description, failure } = writer;
  const time = tick / description.tickRate;
  const status = { session, build: build.hash, tick, time, failure, ...life.status, ...seats.status };
  const tunes = status.paused ? cues.tunes : [];
  return {
    ...status,
    ...(life.state === "sleeping" && { asleep: true }),
    ...(connections.spectators > 0 && { spectators: connections.spectators }),
    ...(tunes.length > 0 && { pendingTunes: Object.fromEntries(tunes) }),
  };
}

/** How full the room is. Null once the session has ended and every human has gone. */
export function occupancyOf({ life, seats, writer, activity }: RoomParts): Occupancy | null {
  if (!life.live && seats.humans.length === 0) return null;
  const players = seats.all.length;
  const isOpen = life.live && !writer.locked;
  const { maxPlayers, sleep } = writer.description;
  return {
    players,
    free: isOpen ? Math.max(0, maxPlayers - players) : 0,
    connected: seats.connected,
    build: writer.build.hash,
    ...(life.state === "sleeping" && { asleep: { until: activity.expiresAt(writer), isMatch: !!sleep } }),
  };
}
