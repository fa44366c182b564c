import type { TickreelError } from "../room/errors.ts";
import { stringifyExact } from "../room/exact-json.ts";
import { SEGMENT_SECONDS } from "../room/recording/segment.ts";
import { clearRoom } from "./admission.ts";
import type { RoomHost } from "./host.ts";
import { Journal } from "./journal.ts";
import { LINGER_SECONDS } from "./limits.ts";
import { LiveLog } from "./live-log.ts";
import { Outbox, type Parcel } from "./outbox.ts";
import { parseRecord } from "./record.ts";
import { RoomState } from "./room-state.ts";
import { Saver } from "./saver.ts";
import { Serial } from "./serial.ts";
import { BUILD_KEY } from "./session.ts";
import type { Home } from "./tape.ts";

/** Under a second even when its timer is late, so that a restart loses at most a second of input. */
const JOURNAL_MS = 750;
/** Well within the minute for which a session counts as live. */
const HEARTBEAT_MS = 20_000;
/** How long a control waits for ingest before it answers all the same. */
const DELIVERY_WAIT_MS = 5000;

/** Keeps a room's state alive beyond this instance: in storage, at ingest, in the lobby and by an alarm. */
export class Keeper implements Home {
  readonly host: RoomHost;
  readonly journal: Journal;
  readonly outbox: Outbox;
  log = new LiveLog();
  room: RoomState | undefined;
  /** Resolves once the lobby has been told the latest. */
  announced: Promise<void> = Promise.resolve();

  readonly #saver: Saver;
  readonly #announcements = new Serial();
  #gist = "";
  #vacancy = "";
  #alarmAt = Infinity;
  #beating = false;

  constructor(host: RoomHost) {
    this.host = host;
    this.journal = new Journal(host.storage, () => this.room && stringifyExact(this.room.record));
    this.outbox = new Outbox(this.journal);
    this.#saver = new Saver(host, this.journal, () => this.#deliver());
    const stored = this.journal.storedRecord;
    if (stored !== undefined) this.room = RoomState.restore(this, parseRecord(stored));
  }

  /** Follows every task. A change of seats or steering is written at once, and ticks with the next beat. */
  settle(room: RoomState, gist: string): void {
    if (this.outbox.takeNews() || gist !== this.#gist) void this.#saver.save(true);
    this.#gist = gist;
    this.saveSoon();
    if (JSON.stringify(room.vacancy) !== this.#vacancy) this.#announce(room);
    this.#arm(room).catch((cause) => this.host.warn("the room's alarm could not be set", cause));
  }

  saveSoon(): void {
    if (this.#beating) return;
    this.#beating = true;
    this.host.clock.after(JOURNAL_MS, () => {
      this.#beating = false;
      if (this.room && lags(this.room)) this.room.session.tape.close({});
      void this.#saver.save(false);
    });
  }

  /** Resolves when ingest has all that is closed, or has failed, or is slow. */
  delivered(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.host.clock.after(DELIVERY_WAIT_MS, resolve);
      void this.#saver.save(true).then(resolve).then(cancel);
    });
  }

  async wake(): Promise<void> {
    this.#alarmAt = Infinity;
    if (this.room) await this.#arm(this.room);
    await this.delivered();
    const { room } = this;
    if (!room) return;
    if (room.now >= lingersUntil(room) && !this.outbox.waiting) return this.#forget(room);
    this.#announce(room);
    if (room.session.ended) return;
    await this.host.heartbeat(room.session.id).catch((cause) => this.host.warn("a heartbeat failed", cause));
  }

  async #forget(room: RoomState): Promise<void> {
    clearRoom(room);
    this.#announce(room);
    this.room = undefined;
    this.outbox.prune(undefined);
    this.journal.stage(BUILD_KEY, undefined);
    // The alarm that is still set finds nothing, or tries this again after a restart.
    await this.#saver.save(true);
  }

  async #arm(room: RoomState): Promise<void> {
    const { now, session, seats } = room;
    const idle = session.ended && seats.humans.length === 0 && !this.outbox.waiting;
    const routine = idle ? Math.max(lingersUntil(room), now + HEARTBEAT_MS) : now + HEARTBEAT_MS;
    const at = Math.min(routine, ...seats.all.map(({ releaseAt }) => releaseAt ?? Infinity));
    if (at >= this.#alarmAt) return;
    this.#alarmAt = at;
    try {
      await this.host.clock.setAlarm(at);
    } catch (error) {
      this.#alarmAt = Infinity;
      throw error;
    }
  }

  #announce({ address, vacancy }: RoomState): void {
    this.#vacancy = JSON.stringify(vacancy);
    // One that fails is made good at the next heartbeat.
    this.announced = this.#announcements
      .run(() => this.host.announce(address, vacancy))
      .catch((cause) => this.host.warn("the lobby could not be reached", cause));
  }

  async #deliver(): Promise<void> {
    const address = this.room?.address;
    if (!address) return;
    await this.outbox.deliver(
      (text) => this.host.ingest(address, text),
      (parcel, error, lost) => this.#onRefusal(parcel, error, lost),
    );
    const session = this.room?.session;
    if (this.outbox.prune(session && !session.ended ? session.tape.needed : undefined)) this.saveSoon();
  }

  #onRefusal({ kind, session: id, seq }: Parcel, error: TickreelError, lost: "keyframe" | "all"): void {
    if (error.code !== "deleted") this.host.warn(`${kind} ${seq} of session ${id} was refused`, error);
    const session = this.room?.session;
    if (kind !== "segment" || session?.id !== id || session.ended) return;
    if (error.code === "deleted" || error.code === "conflict") session.refused = true;
    else if (lost === "keyframe")
      session.tape.note("keyframe-lost", { seq, message: error.message }, "warning");
    else session.tape.note("segment-lost", { seq, message: error.message }, "error");
  }
}

function lingersUntil({ session }: RoomState): number {
  return (session.endedAt ?? Infinity) + LINGER_SECONDS * 1000;
}

/** A paused or slowed room fills its segment late or never, so the clock on the wall closes it. */
function lags({ session, paused, speed, now }: RoomState): boolean {
  if (session.ended || !session.tape.hasNews) return false;
  return paused || (speed < 1 && now - session.tape.openedAt >= SEGMENT_SECONDS * 1000);
}
