import { TickreelError } from "../room/errors.ts";
import { CLOSE_CODES, type Control, type Reloaded, type RoomStatus } from "../room/protocol/socket.ts";
import { drop, openRoom, releaseOverdue, resumeSeat, takeSeat } from "./admission.ts";
import { catchUp, tellStatus } from "./audience.ts";
import { Connection } from "./connection.ts";
import type { RoomAddress, RoomHost, Socket } from "./host.ts";
import { Keeper } from "./keeper.ts";
import type { LogTail } from "./live-log.ts";
import { receive } from "./messages.ts";
import { Pace } from "./pace.ts";
import type { RoomState } from "./room-state.ts";
import type { Seat } from "./seats.ts";
import { Serial } from "./serial.ts";
import { steer } from "./steering.ts";
import { reload } from "./succession.ts";
import { playTicks } from "./tick.ts";

const LISTING_WAIT_MS = 1000;

export interface Arrival {
  address: RoomAddress;
  name: string;
  resume?: string | undefined;
}

/** Where to pass on what a socket does. */
export interface SocketListener {
  message(data: string | ArrayBuffer): void;
  close(code: number): void;
}

/**
 * A room, on any host. Whatever touches the simulation is a task, and tasks run one at a time. After each,
 * clients, storage, the lobby and the clock are brought into line with the room's state.
 */
export class LiveRoom {
  readonly #host: RoomHost;
  readonly #keeper: Keeper;
  readonly #pace: Pace;
  readonly #tasks = new Serial();
  readonly #waiting: (() => void)[] = [];

  constructor(host: RoomHost) {
    this.#host = host;
    this.#keeper = new Keeper(host);
    this.#pace = new Pace(host.clock, (ticks) =>
      this.#run((room) => room && playTicks(room, ticks)).catch((cause) => host.warn("a tick failed", cause)),
    );
  }

  /** Gives the socket a seat, or tells it why not and closes it. */
  async connect(socket: Socket, arrival: Arrival): Promise<SocketListener> {
    const connection = new Connection(socket, this.#host.clock.now());
    try {
      let seat = await this.#run((room) => this.#admit(room, connection, arrival));
      while (!seat) {
        await this.#nextTick();
        seat = await this.#run((room) => this.#admit(room, connection, arrival));
      }
      // Whoever calls `join` next must find this seat taken.
      await this.#keeper.announced;
      return this.#listen(seat, connection);
    } catch (error) {
      if (!(error instanceof TickreelError)) this.#host.warn("a player could not be seated", error);
      connection.refuse(error);
      connection.close(arrival.resume ? CLOSE_CODES.seatGone : CLOSE_CODES.refused, "no seat");
      return { message() {}, close() {} };
    }
  }

  /** Resolves once a session that has just begun can be found by its id, or soon if that is slow. */
  listed(): Promise<void> {
    return new Promise((resolve) => {
      const tape = this.#keeper.room?.session.tape;
      if (!tape || tape.recorder.open.header.seq > 1) return resolve();
      const cancel = this.#host.clock.after(LISTING_WAIT_MS, resolve);
      const closed = tape.recorder.open.header.seq === 0 ? this.#nextTick() : Promise.resolve();
      void closed
        .then(() => this.#keeper.delivered())
        .then(resolve)
        .then(cancel);
    });
  }

  status(): RoomStatus {
    return required(this.#keeper.room).status;
  }

  /** Nothing, unless this is the session being played. */
  log(session: string): LogTail | undefined {
    const { room } = this.#keeper;
    return room?.session.id === session && !room.session.ended ? room.home.log.tail() : undefined;
  }

  /** Resolves once it is done. In a paused room, a tune or a new bot waits for the next step. */
  async control(control: Control): Promise<RoomStatus> {
    const room = await this.#run(async (found) => {
      await steer(required(found), control);
      return required(found);
    });
    if (control.action === "tune" || control.action === "add-bot") await this.#nextTick();
    if (control.action === "pause" || control.action === "restart") await this.#keeper.delivered();
    return room.status;
  }

  /** Moves to the game's current build. Gives nothing if there is nobody here, or nothing new. */
  reload(): Promise<Reloaded | undefined> {
    return this.#run(async (room) => {
      if (!room || room.seats.humans.length === 0) return undefined;
      const info = await this.#host.currentBuild(room.address.game);
      if (info.hash === room.session.info.hash) return undefined;
      const restarted = await reload(room, info);
      return { room: room.address.room, session: room.session.id, restarted };
    });
  }

  /** Ends the session, and gives its id, if one was being played. */
  async stop(): Promise<string | undefined> {
    const id = await this.#run(async (room) => {
      if (!room || room.session.ended) return undefined;
      room.session.end({ reason: "stopped" }, await room.session.checksum());
      return room.session.id;
    });
    await this.#keeper.delivered();
    return id;
  }

  /** The alarm. It rejects only if the next one could not be set. */
  async wake(): Promise<void> {
    await this.#run(async (room) => {
      if (!room) return;
      releaseOverdue(room);
      await endIfEmpty(room);
    });
    await this.#keeper.wake();
  }

  /** Gives nothing if the newcomer must wait for a tick. */
  async #admit(
    room: RoomState | undefined,
    connection: Connection,
    arrival: Arrival,
  ): Promise<Seat | undefined> {
    const live = room && !room.session.ended ? room : undefined;
    if (live) releaseOverdue(live);
    if (arrival.resume) {
      const seat = room && resumeSeat(room, connection, arrival.resume);
      if (seat) return seat;
      throw new TickreelError("not-found", "that seat is gone; connect without ?resume= to take a new one");
    }
    if (live) await endIfEmpty(live);
    if (live && !live.session.ended) {
      // The join before this one may lock the room.
      return live.ticking && live.cues.changesPlayers ? undefined : takeSeat(live, connection, arrival.name);
    }
    return takeSeat(await openRoom(this.#keeper, arrival.address), connection, arrival.name);
  }

  #listen(seat: Seat, connection: Connection): SocketListener {
    const close = (code: number): void => {
      connection.closed = true;
      void this.#run(async (room) => {
        if (!room || seat.connection !== connection) return;
        drop(room, seat, code === CLOSE_CODES.left || code === CLOSE_CODES.flooded);
        await endIfEmpty(room);
      });
    };
    const message = (data: string | ArrayBuffer): void => {
      const { room } = this.#keeper;
      if (!room || connection.closed) return;
      const logged = room.home.log.total;
      const { behind } = connection;
      try {
        const received = connection.read(data, room.now);
        if (received) receive(room, seat, connection, received, typeof data === "string" ? data.length : 0);
        if (received?.type === "input") this.#keeper.saveSoon();
      } catch (error) {
        connection.refuse(error);
      }
      if (connection.closed) close(CLOSE_CODES.flooded);
      // A paused room has no next tick to pass this on.
      else if (room.home.log.total !== logged || behind !== connection.behind) void this.#run(() => {});
    };
    return { message, close };
  }

  #run<T>(task: (room: RoomState | undefined) => T | Promise<T>): Promise<T> {
    return this.#tasks.run(async () => {
      const { room } = this.#keeper;
      const tick = room?.session.tick;
      try {
        return await task(room);
      } finally {
        await this.#settle(room?.session.tick !== tick);
      }
    });
  }

  async #settle(played: boolean): Promise<void> {
    const { room } = this.#keeper;
    if (room) {
      await catchUp(room);
      if (room.session.ended) room.session.release();
      this.#keeper.settle(room, tellStatus(room));
    }
    this.#pace.set(room?.ticksPerSecond ?? 0);
    if (played || !room?.ticking) for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** Resolves once a tick has been played, or none is coming. */
  async #nextTick(): Promise<void> {
    if (this.#keeper.room?.ticking) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }
}

function required(room: RoomState | undefined): RoomState {
  if (room) return room;
  throw new TickreelError(
    "not-found",
    "nobody is in this room; a room begins when its first player connects",
  );
}

/** The last human's leaving is played at once, so that the next to come gets a new session. */
async function endIfEmpty(room: RoomState): Promise<void> {
  if (room.seats.humans.length === 0) await playTicks(room, 1);
}
