import { createNanoEvents } from "nanoevents";
import type { Description } from "../room/abi/description.ts";
import type { Frame } from "../room/abi/frame.ts";
import type { Pong, RoomStatus, Welcome } from "../room/protocol/socket.ts";
import { type Connection, encode } from "./connection.ts";
import type { AnyInput } from "./inputs.ts";
import type { Aim, News, Pending } from "./netcode/news.ts";
import { RoomClock } from "./netcode/room-clock.ts";
import { MAX_PENDING } from "./netcode/screen.ts";
import { Scene } from "./scene.ts";

/** A clock that has just started is measured this often, and this fast. After that, once a second. */
const FIRST_PINGS = 20;
const FIRST_PING_MS = 70;
const PING_MS = 1000;

/** The news of a room for whatever draws it. It numbers the inputs of a predicted game, and measures the room's clock. */
export class Feed {
  /** The frames so far. */
  readonly scene = new Scene();
  /** The estimate of the room's clock, against `performance.now()`. */
  readonly roomClock = new RoomClock();
  readonly #connection: Connection;
  readonly #description: () => Description;
  readonly #events = createNanoEvents<{ news(news: News): void }>();
  #pace: Extract<News, { type: "pace" }> | undefined;
  #isNewSocket = false;
  #seq = 0;
  #pending: Pending[] = [];
  #pinger: ReturnType<typeof setTimeout> | undefined;

  constructor(connection: Connection, description: () => Description) {
    this.#connection = connection;
    this.#description = description;
    connection.on("state", () => clearTimeout(this.#pinger));
  }

  /** Hands over the world as it is, and then all news, until the result is called. */
  subscribe(listener: (news: News) => void): () => void {
    if (this.#pace) listener({ ...this.#pace, rttMs: this.#connection.rttMs ?? 0 });
    for (const pending of this.#pending) listener({ type: "sent", ...pending });
    const stopFrames = this.scene.feed((frame) => listener({ type: "frame", frame }));
    const stopNews = this.#events.on("news", listener);
    return () => {
      stopFrames();
      stopNews();
    };
  }

  onWelcome({ seq = 0 }: Welcome): void {
    this.#isNewSocket = true;
    this.#seq = Math.max(this.#seq, seq);
    this.#pending = this.#pending.filter((pending) => pending.seq <= seq);
    this.#tell({ type: "lost", seq });
  }

  onStatus({ session, speed, paused, asleep, ended }: RoomStatus): void {
    const ticksPerSecond = paused || asleep || ended ? 0 : this.#description().tickRate * speed;
    const isNewSession = session !== this.#pace?.session;
    if (isNewSession) this.#pending = [];
    if (!isNewSession && !this.#isNewSocket && ticksPerSecond === this.#pace?.ticksPerSecond) return;
    this.#isNewSocket = false;
    this.#pace = { type: "pace", session, ticksPerSecond, rttMs: this.#connection.rttMs ?? 0 };
    this.#tell(this.#pace);
    this.measureClock();
  }

  onFrame(frame: Frame): void {
    this.#pending = this.#pending.filter(({ seq }) => seq > (frame.ack ?? 0));
    this.roomClock.receive({ type: "frame", frame }, performance.now());
    this.scene.show(frame, 0);
  }

  /** Pings name tick 0, so a pong's `early` is the room's clock, negated. */
  onPong({ early }: Pong): void {
    const { rttMs } = this.#connection;
    if (early !== undefined && rttMs !== undefined) this.#tell({ type: "pong", tick: -early, rttMs });
  }

  /** Sends an input if the connection is open, and says whether it was. */
  send(input: AnyInput, { tick, seen }: Aim): boolean {
    const { predict, rewind } = this.#description();
    // The track always says which picture an input was aimed by. The room needs that only to rewind.
    const message = { type: "input", input, seen: rewind && seen } as const;
    if (!predict) return this.#connection.send(message);
    const seq = this.#seq + 1;
    if (!this.#connection.send({ ...message, seq, tick })) return false;
    // It is predicted as the room reads it.
    const pending = { seq, tick, seen, input: JSON.parse(encode(input)) };
    this.#seq = seq;
    this.#pending = [...this.#pending.slice(-MAX_PENDING), pending];
    this.#tell({ type: "sent", ...pending });
    return true;
  }

  /** The aim of an input that has no picture of its own behind it. */
  aim(): Aim {
    const { predict, rewind } = this.#description();
    const past = rewind ? Math.min(this.roomClock.pastTick(performance.now()), this.scene.mirror.tick) : 0;
    return {
      tick: predict && this.roomClock.nextTick(performance.now()),
      seen: past > 0 ? { from: Math.floor(past), to: Math.ceil(past), blend: past % 1 } : undefined,
    };
  }

  /** Pings quickly for a while, for a predicted game's clock that knows nothing yet. */
  measureClock(count = FIRST_PINGS): void {
    clearTimeout(this.#pinger);
    if (!this.#pace?.ticksPerSecond || !this.#description().predict) return;
    const id = Math.round(performance.now() * 10) / 10;
    if (this.#connection.send({ type: "ping", id, tick: 0 }))
      this.#pinger = setTimeout(() => this.measureClock(count - 1), count > 1 ? FIRST_PING_MS : PING_MS);
  }

  #tell(news: News): void {
    this.roomClock.receive(news, performance.now());
    this.#events.emit("news", news);
  }
}
