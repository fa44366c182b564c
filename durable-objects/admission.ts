import { TickreelError } from "../room/errors.ts";
import { CLOSE_CODES } from "../room/protocol/socket.ts";
import type { Connection } from "./connection.ts";
import type { RoomAddress } from "./host.ts";
import { MAX_SILENT_SECONDS } from "./limits.ts";
import { LiveLog } from "./live-log.ts";
import { openWorld } from "./opening.ts";
import { RoomState } from "./room-state.ts";
import type { Seat } from "./seats.ts";
import { Session } from "./session.ts";
import type { Home } from "./tape.ts";

/** A game that takes the runtime down at the same tick each time would otherwise do so for ever. */
const MAX_RESUMES_AT_ONE_TICK = 3;

export function refuseIfFull({ session, seats, address }: RoomState): void {
  const { maxPlayers } = session.description;
  const why = session.locked
    ? "locked"
    : seats.all.length >= maxPlayers && `full, with ${maxPlayers} players`;
  if (why) throw new TickreelError("conflict", `room ${address.room} is ${why}; join another`);
}

/** Sends away whoever still looks at a session that has ended. */
export function clearRoom({ seats }: RoomState): void {
  for (const seat of seats.all) {
    seat.connection?.close(CLOSE_CODES.ended, "the session has ended");
    seats.remove(seat);
  }
}

/** Gives the home a room with a new session on the game's current build, and nobody in it yet. */
export async function openRoom(home: Home & { room?: RoomState }, address: RoomAddress): Promise<RoomState> {
  const { hash, description } = await home.host.currentBuild(address.game);
  await home.host.open(address, description.maxPlayers);
  const opening = await openWorld(home.host, hash);
  home.log = new LiveLog();
  if (home.room) clearRoom(home.room);
  home.room = new RoomState(home, address, Session.begin(home, opening));
  return home.room;
}

function rouse(room: RoomState): void {
  const { session, resumed } = room;
  room.asleep = false;
  if (room.paused) return;
  room.resumed = { tick: session.tick, times: resumed.tick === session.tick ? resumed.times + 1 : 1 };
  if (room.resumed.times > MAX_RESUMES_AT_ONE_TICK) {
    session.fail(
      `the runtime stopped ${room.resumed.times} times just after this tick; look for an endless loop`,
    );
  }
}

function attach(room: RoomState, seat: Seat, connection: Connection): Seat {
  const { id: session, tick, info } = room.session;
  seat.connection?.close(CLOSE_CODES.replaced, "another socket took this seat");
  seat.connection = connection;
  seat.releaseAt = null;
  connection.send({ type: "welcome", session, player: seat.id, tick, resume: seat.resume, build: info.hash });
  if (room.asleep) rouse(room);
  return seat;
}

export function takeSeat(room: RoomState, connection: Connection, name: string): Seat {
  refuseIfFull(room);
  const seat = room.seats.addHuman(name);
  const cue = { type: "join", player: seat.id, name: seat.name } as const;
  // Ahead of the inputs that wait, since one of them may lock the room.
  if (room.cues.changesPlayers) room.cues.add(cue);
  else room.cues.addFirst(cue);
  return attach(room, seat, connection);
}

/** Gives nothing if the seat is gone. */
export function resumeSeat(room: RoomState, connection: Connection, resume: string): Seat | undefined {
  const seat = room.seats.humans.find((seat) => seat.resume === resume);
  return seat && attach(room, seat, connection);
}

function release(room: RoomState, seat: Seat): void {
  room.seats.remove(seat);
  if (!room.session.ended) room.cues.add({ type: "leave", player: seat.id });
}

/** The seat's socket has closed. Unless its player has left, the seat waits for them. */
export function drop(room: RoomState, seat: Seat, left: boolean): void {
  seat.connection = undefined;
  seat.releaseAt = room.now + room.session.description.reconnectSeconds * 1000;
  if (left || seat.releaseAt <= room.now) release(room, seat);
}

/** Gives up the sockets that have gone silent, and the seats whose time is up. */
export function releaseOverdue(room: RoomState): void {
  for (const seat of room.seats.humans) {
    if (seat.connection && room.now - seat.connection.heardAt > MAX_SILENT_SECONDS * 1000) {
      seat.connection.close(1001, "no ping for too long");
      drop(room, seat, false);
    } else if (seat.releaseAt !== null && seat.releaseAt <= room.now) release(room, seat);
  }
}
