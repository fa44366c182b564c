import { TickreelError } from "../../room/errors.ts";
import type { Ending, Speed } from "../../room/protocol/socket.ts";
import { LINGER_SECONDS } from "../limits.ts";
import type { RoomRecord } from "../persistence/record.ts";

/**
 * A room is `vacant` while it has no session, `sleeping` while it has stopped its clock for want of anything to play,
 * and `recovering` from a restart until a player is back.
 */
export type RoomState = "vacant" | "running" | "paused" | "sleeping" | "recovering" | "ended";
type RoomEvent = "start" | "pause" | "resume" | "sleep" | "wake" | "recover" | "end" | "forget";

/** Where each event leads. docs/architecture.md draws this table. */
const TRANSITIONS: Record<RoomState, Partial<Record<RoomEvent, RoomState>>> = {
  vacant: { start: "running" },
  running: { start: "running", pause: "paused", sleep: "sleeping", end: "ended" },
  sleeping: { wake: "running", end: "ended" },
  paused: { start: "running", resume: "running", end: "ended" },
  recovering: { start: "running", recover: "running", pause: "paused", end: "ended" },
  ended: { start: "running", forget: "vacant" },
};

/** A room's state machine: whether it has a session, whether its clock runs and how fast, and how it ended. */
export class LifeCycle {
  #state: RoomState = "vacant";
  #speed: Speed = 1;
  #ending: Ending | null = null;
  #endedAt: number | null = null;
  #sleptAt = 0;
  #recoveries = { tick: 0, times: 0 };

  /** Goes on from a stored record, if there is one. */
  constructor(record?: RoomRecord) {
    if (!record) return;
    const { session, paused, speed, resumed, sleptAt } = record;
    const stopped = paused ? "paused" : sleptAt !== undefined && "sleeping";
    this.#state = session.ended ? "ended" : stopped || "recovering";
    this.#sleptAt = sleptAt ?? 0;
    this.#speed = speed;
    this.#ending = session.ended;
    this.#endedAt = session.endedAt;
    this.#recoveries = resumed;
  }

  get state(): RoomState {
    return this.#state;
  }

  /** Whether there is a session that has not ended. */
  get live(): boolean {
    return this.#state !== "vacant" && this.#state !== "ended";
  }

  /** When the clock stopped, if the room is sleeping. */
  get sleptAt(): number | undefined {
    return this.#state === "sleeping" ? this.#sleptAt : undefined;
  }

  get status(): { paused: boolean; speed: Speed; ended: Ending | null } {
    return { paused: this.#state === "paused", speed: this.#speed, ended: this.#ending };
  }

  get record(): Pick<RoomRecord, "paused" | "speed" | "resumed" | "sleptAt"> &
    Pick<RoomRecord["session"], "ended" | "endedAt"> {
    return { ...this.status, endedAt: this.#endedAt, resumed: this.#recoveries, sleptAt: this.sleptAt };
  }

  /** When an ended room is forgotten. Until then it shows how it ended, and can be restarted. */
  get expiresAt(): number {
    return (this.#endedAt ?? Infinity) + LINGER_SECONDS * 1000;
  }

  hasExpired(now: number): boolean {
    return this.#state === "ended" && now >= this.expiresAt;
  }

  /** A session begins from `setup`. */
  start(speed: Speed): void {
    this.#move("start");
    this.#speed = speed;
    this.#ending = this.#endedAt = null;
    this.#recoveries = { tick: 0, times: 0 };
  }

  setPaused(paused: boolean): void {
    this.#move(paused ? "pause" : "resume");
  }

  setSpeed(speed: Speed): void {
    this.#speed = speed;
  }

  sleep(now: number): void {
    this.#move("sleep");
    this.#sleptAt = now;
  }

  /** Starts the clock again, and gives the seconds for which it stood. */
  wake(now: number): number {
    this.#move("wake");
    return Math.max(0, now - this.#sleptAt) / 1000;
  }

  /** Play goes on after a restart. Gives how often in a row the room has recovered at this tick. */
  recover(tick: number): number {
    this.#move("recover");
    this.#recoveries = { tick, times: this.#recoveries.tick === tick ? this.#recoveries.times + 1 : 1 };
    return this.#recoveries.times;
  }

  end(ending: Ending, now: number): void {
    this.#move("end");
    this.#ending = ending;
    this.#endedAt = now;
  }

  forget(): void {
    this.#move("forget");
  }

  #move(event: RoomEvent): void {
    const next = TRANSITIONS[this.#state][event];
    if (!next) throw new TickreelError("internal", `a room that is ${this.#state} cannot ${event}`);
    this.#state = next;
  }
}
