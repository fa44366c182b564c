import type { Viewer } from "../room/abi/frame.ts";
import { forPlayers } from "../room/protocol/socket.ts";
import type { RoomState } from "./room-state.ts";
import { suffer } from "./trouble.ts";

/** Those who are to get the next frames. */
export interface Audience {
  viewers: Viewer[];
  /** Takes one frame for each viewer. */
  show(frames: string[]): void;
}

/** Everyone who is connected and keeping up, but for the `absent`. */
export function audienceOf({ seats, session }: RoomState, absent: string[] = []): Audience {
  const watchers = seats.all.flatMap(({ id: player, connection }) => {
    if (!connection || absent.includes(player)) return [];
    if (connection.behind) connection.shown = undefined;
    return connection.behind ? [] : { player, connection };
  });
  return {
    viewers: watchers.map(({ player, connection }) => ({ player, whole: connection.shown !== session.id })),
    show(frames) {
      for (const [index, frame] of frames.entries()) watchers[index]?.connection.show(session.id, frame);
    },
  };
}

/** Sends the status to those who do not have it. Gives a text that changes whenever it does, but for the clock. */
export function tellStatus(room: RoomState): string {
  const status = forPlayers(room.status);
  const gist = JSON.stringify({ ...status, tick: 0, time: 0 });
  for (const connection of room.seats.connections) {
    if (status.failure && connection.toldOfFault !== status.session) {
      const { tick, message } = status.failure;
      // For a client that reads no status.
      connection.send({
        type: "error",
        code: "game-fault",
        message: `a fault ended the session at tick ${tick}: ${message}`,
      });
      connection.toldOfFault = status.session;
    }
    if (connection.told !== gist) connection.send({ type: "status", ...status });
    connection.told = gist;
  }
  return gist;
}

/** Sends a whole frame to those who lack one and cannot wait for a tick to bring it. Never rejects. */
export async function catchUp(room: RoomState, mayRetry = true): Promise<void> {
  const { session, seats, cues } = room;
  if (seats.connections.every(({ shown }) => shown === session.id)) return;
  if (!session.loaded && (session.ended || room.backingOff)) return;
  // The game's `visible` must not be asked about a player whom it has not met.
  const { viewers, show } = audienceOf(room, cues.joining);
  if (!viewers.some(({ whole }) => whole)) return;
  tellStatus(room);
  try {
    show(await (await session.simulation()).visibleTo(viewers));
    // A sandbox forgets a world that stands still for long. That is no fault of the game's.
    if (room.paused) room.trouble = undefined;
  } catch (error) {
    suffer(room, error);
    if (mayRetry) await catchUp(room, false);
  }
}
