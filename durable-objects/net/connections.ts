import { type EncodedFrame, SPECTATOR, type Viewer } from "../../room/abi/frame.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import {
  CLOSE_CODES,
  errorForPlayers,
  type RoomStatus,
  statusForPlayers,
} from "../../room/protocol/socket.ts";
import type { Attachment, Socket } from "../host.ts";
import { MAX_SILENT_SECONDS } from "../limits.ts";
import { Connection } from "./connection.ts";

/** Tells a socket why it gets no seat, and closes it. */
export function refuseSocket(socket: Socket, error: unknown, code: number): void {
  socket.accept(false);
  socket.send(stringifyExact(errorForPlayers(error)));
  socket.close(code, "no seat");
}

/** The viewers to make one round of frames for, and the way to send those. */
export interface Recipients {
  viewers: Viewer[];
  send(frames: EncodedFrame[]): void;
}

/** A room's open connections, by socket, and what is broadcast to them. It knows nothing of seats. */
export class Connections {
  readonly #bySocket = new Map<Socket, Connection>();
  /** The session in which `visible` threw for spectators. */
  #unwatchable: string | undefined;

  get spectators(): number {
    return this.#all.filter(({ player }) => player === SPECTATOR).length;
  }

  /** Takes over a socket that stayed open while the room hibernated in that session. */
  restore(socket: Socket, attachment: Attachment, now: number, session: string): void {
    this.#bySocket.set(socket, new Connection(socket, attachment, now, session));
  }

  /** Adds a socket, and closes the one that its player had. */
  add(socket: Socket, attachment: Attachment, now: number): Connection {
    const old = attachment.player === SPECTATOR ? undefined : this.ofPlayer(attachment.player);
    if (old) this.close(old, CLOSE_CODES.replaced, "another socket took this seat");
    socket.attach(attachment);
    const connection = new Connection(socket, attachment, now);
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

  /** Closes the spectators' sockets, and admits no more to this session. */
  barSpectators(session: string, error: unknown): void {
    this.#unwatchable = session;
    for (const connection of this.#all.filter(({ player }) => player === SPECTATOR)) {
      connection.sendError(error);
      this.close(connection, CLOSE_CODES.refused, "the game failed for spectators");
    }
  }

  barsSpectators(session: string): boolean {
    return this.#unwatchable === session;
  }

  resetSilence(now: number): void {
    for (const connection of this.#all) connection.resetSilence(now);
  }

  /** Closes the sockets that have said nothing for too long, and gives their players. */
  closeSilent(now: number): string[] {
    const silent = this.#all.filter(({ heardAt }) => now - heardAt > MAX_SILENT_SECONDS * 1000);
    for (const connection of silent) this.close(connection, 1001, "no ping for too long");
    return silent.map(({ player }) => player);
  }

  /** Whether any has yet to get a whole frame of this session. */
  lackWholeFrame(session: string): boolean {
    return this.#all.some((connection) => connection.needsWholeFrame(session));
  }

  /** Who gets the next frame of this session. Those that are behind miss it, and spectators of one encoding share one. */
  recipients(
    session: string,
    ackOf: (player: string) => number | undefined,
    except: string[] = [],
  ): Recipients {
    const viewers: Viewer[] = [];
    const groups: Connection[][] = [];
    for (const connection of this.#bySocket.values()) {
      const { player, encoding, behind } = connection;
      if (behind) connection.skipFrame();
      if (behind || except.includes(player)) continue;
      const isShared = (viewer: Viewer): boolean => viewer.player === player && viewer.encoding === encoding;
      const shared = player === SPECTATOR ? viewers.findIndex(isShared) : -1;
      const index = shared < 0 ? viewers.length : shared;
      const whole = viewers[index]?.whole || connection.needsWholeFrame(session);
      viewers[index] = { player, encoding, whole, ack: ackOf(player) };
      groups[index] ??= [];
      groups[index].push(connection);
    }
    return {
      viewers,
      send(frames) {
        for (const [index, frame] of frames.entries()) {
          for (const connection of groups[index] ?? []) connection.sendFrame(session, frame);
        }
      },
    };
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
