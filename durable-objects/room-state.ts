import type { Severity } from "../room/abi/entry.ts";
import type { RoomStatus, Speed } from "../room/protocol/socket.ts";
import { CueQueue } from "./cue-queue.ts";
import type { RoomAddress, Vacancy } from "./host.ts";
import { ROOM_FORMAT, type RoomRecord } from "./record.ts";
import { Seats } from "./seats.ts";
import { Session } from "./session.ts";
import type { Home } from "./tape.ts";

/** After a restart every client must first notice and reconnect, so its seat waits at least this long. */
const RESTART_GRACE_SECONDS = 10;

/** A room that has had a session. It must be whole at every await, since the journal may write it then. */
export class RoomState {
  readonly home: Home;
  readonly address: RoomAddress;
  readonly seats = new Seats();
  readonly cues = new CueQueue();
  session: Session;
  paused = false;
  speed: Speed = 1;
  /** After a restart, the clock waits for somebody to come back. */
  asleep = false;
  resumed = { tick: 0, times: 0 };
  /** The sandbox's failures since it last played a tick, and when to try it again. */
  trouble: { failures: number; losses: number; retryAt: number } | undefined;

  constructor(home: Home, address: RoomAddress, session: Session) {
    this.home = home;
    this.address = address;
    this.session = session;
  }

  static restore(home: Home, record: RoomRecord): RoomState {
    const room = new RoomState(home, record.address, Session.restore(home, record.session));
    home.log.total = record.logged;
    const { paused, speed, resumed } = record;
    Object.assign(room, { paused, speed, resumed, asleep: true });
    if (room.session.ended) return room;
    const wait = Math.max(room.session.description.reconnectSeconds, RESTART_GRACE_SECONDS);
    for (const seat of record.seats) {
      room.seats.add({ ...seat, releaseAt: seat.bot ? null : (seat.releaseAt ?? room.now + wait * 1000) });
    }
    for (const { tick: _tick, ...cue } of record.cues) room.cues.add(cue);
    return room;
  }

  get now(): number {
    return this.home.host.clock.now();
  }

  /** Ticks in a second of the clock on the wall. A room with no humans runs on, to record their leaving. */
  get ticksPerSecond(): number {
    const held = (this.paused || this.asleep) && this.seats.humans.length > 0;
    return this.session.ended || held ? 0 : this.session.description.tickRate * this.speed;
  }

  /** Whether a cue that waits now will soon be played. */
  get ticking(): boolean {
    return this.ticksPerSecond > 0 && !this.trouble;
  }

  /** Whether the sandbox is being left alone for a moment. */
  get backingOff(): boolean {
    return this.now < (this.trouble?.retryAt ?? 0);
  }

  get vacancy(): Vacancy | null {
    const { ended, locked, description } = this.session;
    const players = this.seats.all.length;
    if (ended && this.seats.humans.length === 0) return null;
    return { players, free: ended || locked ? 0 : Math.max(0, description.maxPlayers - players) };
  }

  get status(): RoomStatus {
    const { id, info, tick, description, failure, ended } = this.session;
    const { paused, speed } = this;
    const time = tick / description.tickRate;
    return { session: id, build: info.hash, tick, time, paused, speed, failure, ended, ...this.seats.status };
  }

  get record(): RoomRecord {
    const { address, session, paused, speed, resumed } = this;
    return {
      format: ROOM_FORMAT,
      address,
      session: session.record,
      seats: this.seats.records,
      cues: this.cues.at(session.tick + 1),
      paused,
      speed,
      logged: this.home.log.total,
      resumed,
    };
  }

  /** Adds one of the room's own entries to the log. */
  note(kind: string, facts: object = {}, severity: Severity = "info"): void {
    if (!this.session.ended) this.session.tape.note(kind, facts, severity);
  }
}
