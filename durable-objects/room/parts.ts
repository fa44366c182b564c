import type { FieldValues } from "../../room/abi/seed.ts";
import { TickreelError } from "../../room/errors.ts";
import type { LobbyClient } from "../lobby/lobby-client.ts";
import type { Connections } from "../net/connections.ts";
import type { RoomStore } from "../persistence/room-store.ts";
import type { SessionWriter } from "../session/session-writer.ts";
import type { SimulationRunner } from "../session/simulation-runner.ts";
import type { Activity } from "./activity.ts";
import type { CueQueue } from "./cue-queue.ts";
import type { LifeCycle } from "./life-cycle.ts";
import type { Seats } from "./seats.ts";
import type { TickLoop } from "./tick-loop.ts";

/** What a room has for as long as it has a session. */
export interface Session {
  writer: SessionWriter;
  runner: SimulationRunner;
  activity: Activity;
  options: FieldValues | undefined;
}

/** The parts that a room lends to a function, for one message, one control or one look at its state. */
export interface RoomParts extends Omit<Session, "runner"> {
  life: LifeCycle;
  seats: Seats;
  cues: CueQueue;
  tickLoop: TickLoop;
  connections: Connections;
  store: RoomStore;
  lobby: LobbyClient;
}

/** Throws unless this session is being played. */
export function requireLive({ life, writer }: RoomParts, session = writer.id): void {
  if (!life.live || session !== writer.id)
    throw new TickreelError("conflict", `session ${session} has ended`);
}

/** Throws unless the room has a seat for one more player. */
export function requireFreeSeat({ seats, writer }: RoomParts): void {
  const { maxPlayers } = writer.description;
  const why = writer.locked ? "locked" : seats.all.length >= maxPlayers && `full, with ${maxPlayers} players`;
  if (why) throw new TickreelError("conflict", `room ${writer.address.room} is ${why}; join another`);
}

/** Changes a seat's autoplay, and logs who did. */
export function switchAutoplay(
  { seats, writer }: RoomParts,
  ...change: Parameters<Seats["setAutoplay"]>
): void {
  const changed = seats.setAutoplay(...change);
  if (changed) writer.note("autoplay", changed);
}
