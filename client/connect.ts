import type { AnyGame } from "../room/engine/game.ts";
import { TickreelError } from "../room/errors.ts";
import { isOnThisComputer, route, urlOf } from "../room/protocol/http.ts";
import type { RoomStatus, ServerMessage } from "../room/protocol/socket.ts";
import { Connection, type ConnectionOptions, encode } from "./connection.ts";
import {
  fetchBuildView,
  findRoom,
  type GameAddress,
  gamePath,
  originOf,
  type RoomOptions,
} from "./platform.ts";
import { Room } from "./room.ts";

/** The options of `connect`. */
export interface ConnectOptions<G extends AnyGame = AnyGame> extends GameAddress {
  /** The name that other players see. */
  name?: string;
  /** A private room's code, or a name of your own. Without it, quick match picks a room. */
  room?: string;
  /** Quick match picks only a room with these. */
  options?: RoomOptions<G>;
  /** A player's token, from `createGuest` or from your own server. Without it, the player lasts as long as the seat. */
  player?: string;
  /** Watch without a seat. */
  watch?: boolean;
  /** An earlier `room.resume`, to take that seat back if the room still holds it. */
  resume?: string;
  /** With false, a seat that `player` has open elsewhere is left alone, and `connect` rejects with `SeatInUse`. */
  displace?: boolean;
  /** For a runtime that has none, such as Node 20: `import WebSocket from "ws"`. */
  WebSocket?: ConnectionOptions["WebSocket"];
}

/** The player is connected to this room from another tab or device. */
export class SeatInUse extends TickreelError {
  /** The room's name, which quick match may have picked. */
  readonly room: string;

  constructor(room: string) {
    super("conflict", `this player is already connected to room ${room}, from another tab or device`);
    this.room = room;
  }
}

/** Resolves once there is a world to draw, or the room has said why there is none yet. */
function firstStatus(connection: Connection): Promise<RoomStatus> {
  return new Promise((resolve, reject) => {
    let status: RoomStatus | undefined;
    const stop = connection.on("message", (message) => {
      if (message.type === "status") status = message;
      // A newcomer joins at the next tick, which a paused room does not play.
      const isWaiting = (status?.paused || status?.asleep || status?.ended) && message.type === "pong";
      if (!status || !(message.type === "state" || isWaiting)) return;
      stop();
      resolve(status);
    });
    connection.on("state", () => connection.error && reject(connection.error));
  });
}

function nextPong(connection: Connection): Promise<void> {
  return new Promise((resolve, reject) => {
    if (connection.error) reject(connection.error);
    const stop = connection.on("message", ({ type }) => type === "pong" && resolve(stop()));
    connection.on("state", () => connection.error && reject(connection.error));
  });
}

/** Takes a seat in a room, or watches one. It resolves when the world has arrived, and rejects with why it cannot. */
export async function connect<G extends AnyGame = AnyGame>(settings: ConnectOptions<G>): Promise<Room<G>> {
  const { url, game, name, options, player, watch = false, resume, displace } = settings;
  const WebSocket = settings.WebSocket ?? globalThis.WebSocket;
  if (!WebSocket) {
    const advice = 'pass one, as in `import WebSocket from "ws"` and `connect({ …, WebSocket })`';
    throw new TickreelError("invalid-request", `this runtime has no WebSocket; ${advice}`);
  }
  const named = settings.room?.trim();
  const room = named || (await findRoom(settings, { options, watch }));
  const path = gamePath(game) + route`/rooms/${room}/socket`;
  const seat = watch ? { watch: "" } : { name, player, displace, options: options && encode(options) };
  const origin = originOf(url);
  const isLocal = isOnThisComputer(origin);
  const connection = new Connection({
    urlFor: (token) => urlOf(origin, path, token && !watch ? { resume: token } : seat),
    resume,
    WebSocket,
  });
  const backlog: ServerMessage[] = [];
  const stopGathering = connection.on("message", (message) => backlog.push(message));
  const fetchFiles = (build: string): ReturnType<typeof fetchBuildView> => fetchBuildView(url, build);
  try {
    const status = await firstStatus(connection);
    const files = await fetchFiles(status.build);
    // The first inputs can be aimed at a tick only once the round trip is known.
    if (files.predictor && !backlog.some(({ type }) => type === "pong")) await nextPong(connection);
    return new Room({ name: room, watching: watch, isLocal, connection, status, backlog, files, fetchFiles });
  } catch (error) {
    // A seat that was there before this call is not this call's to give up.
    void connection.close({ keepSeat: connection.welcome?.resumed !== false });
    throw connection.state === "replaced" ? new SeatInUse(room) : error;
  } finally {
    stopGathering();
  }
}
