import { stringifyExact } from "../../room/exact-json.ts";
import {
  CLOSE_CODES,
  errorForPlayers,
  type RoomStatus,
  statusForPlayers,
} from "../../room/protocol/socket.ts";
import type { Socket } from "../host.ts";
import { MAX_SILENT_SECONDS } from "../limits.ts";
import { Connection } from "./connection.ts";

/** Tells a socket why it gets no seat, and closes it. */
export function refuseSocket(socket: Socket, error: unknown, code: number): void {
  socket.send(stringifyExact(errorForPlayers(error)));
  socket.close(code, "no seat");
}

/** A room's open connections, by socket, and what is broadcast to them. It knows nothing of seats. */
export class Connections {
  readonly #bySocket = new Map<Socket, Connection>();

  /** Adds a player's socket, and closes the one that they had. */
  add(socket: Socket, player: string, now: number): Connection {
    const old = this.ofPlayer(player);
    if (old) this.close(old, CLOSE_CODES.replaced, "another socket took this seat");
    const connection = new Connection(socket, player, now);
    this.#bySocket.set(socket, connection);
    return connection;
  }

  get(socket: Socket): Connection | undefined {
    return this.#bySocket.get(socket);
  }

  ofPlayer(player: string): Connection | undefined {
    return this.#all.find((connection) => connection.player === player);
  }

  /** Forgets a socket that has closed. Gives its connection, unless that was already gone. */
  remove(socket: Socket): Connection | undefined {
    const connection = this.get(socket);
    this.#bySocket.delete(socket);
    return connection;
  }

  close(connection: Connection, code: number, reason: string): void {
    this.remove(connection.socket)?.close(code, reason);
  }

  closeAll(code: number, reason: string): void {
    for (const connection of this.#all) this.close(connection, code, reason);
  }

  /** Closes the sockets that have said nothing for too long, and gives their players. */
  closeSilent(now: number): string[] {
    const silent = this.#all.filter(({ heardAt }) => now - heardAt > MAX_SILENT_SECONDS * 1000);
    for (const connection of silent) this.close(connection, 1001, "no ping for too long");
    return silent.map(({ player }) => player);
  }

  /** The connections that get the next frame. Those that are behind miss it. */
  recipients(): Connection[] {
    for (const connection of this.#all) if (connection.behind) connection.skipFrame();
    return this.#all.filter(({ behind }) => !behind);
  }

  /** Sends the status, as players may see it, to those for whom anything but the clock has changed. */
  broadcastStatus(full: RoomStatus): void {
    const status = statusForPlayers(full);
    const key = JSON.stringify({ ...status, tick: 0, time: 0 });
    for (const connection of this.#all) connection.sendStatus(status, key);
  }

  get #all(): Connection[] {
    return [...this.#bySocket.values()];
  }
}
