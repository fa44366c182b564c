import { DEFAULT_IDLE_SECONDS, type Description } from "../../room/abi/description.ts";
import type { Played } from "../../room/abi/simulation.ts";
import { ALONE_SECONDS, IDLE_ROOM_SECONDS } from "../limits.ts";
import type { ActivityRecord } from "../persistence/record.ts";

const DAY_SECONDS = 86_400;

/** A session's game, and the tick where it stands. */
interface Progress {
  description: Description;
  tick: number;
}

/** How long a seat waits once its socket has dropped. */
export function holdSecondsOf({ sleep, reconnectSeconds }: Description): number {
  return sleep ? sleep.keepDays * DAY_SECONDS : reconnectSeconds;
}

/** When a room was last used, and so whether its clock should stop, and when it must wake or be given up. */
export class Activity {
  #record: ActivityRecord;
  #wokeAt = -Infinity;

  constructor(record: ActivityRecord) {
    this.#record = record;
  }

  /** The activity of a world that begins at this tick. */
  static begin(tick: number, now: number): Activity {
    return new Activity({ cueTick: tick, pressTick: tick, seenAt: now, wakeIn: null, listed: null });
  }

  get record(): ActivityRecord {
    return this.#record;
  }

  /** A human has connected, or gone. */
  see(now: number): void {
    this.#update({ seenAt: now });
  }

  /** A human has joined, pressed something or steered the room. */
  press(tick: number, now: number): void {
    this.#update({ pressTick: tick, seenAt: now });
  }

  /** Ticks were played. */
  play({ cues, wakeIn }: Pick<Played, "cues" | "wakeIn">): void {
    this.#update({ cueTick: cues.at(-1)?.tick ?? this.#record.cueTick, wakeIn });
  }

  /** A match has woken. What its timer set off may play out, though nobody is there. */
  wake(now: number): void {
    this.#wokeAt = now;
  }

  /** Has a game that declares `sleep` do so without waiting. */
  forgetLastCue(): void {
    this.#update({ cueTick: null });
  }

  /** Whether the clock should stop: the game sleeps between cues, or nobody presses anything, or nobody is there. */
  isQuiet(progress: Progress, isAttended: boolean, now: number): boolean {
    const { sleep, tickRate } = progress.description;
    const { cueTick, seenAt } = this.#record;
    if (sleep && progress.tick - (cueTick ?? -Infinity) >= sleep.afterSeconds * tickRate) return true;
    const isAlone = !isAttended && now - Math.max(seenAt, this.#wokeAt) >= ALONE_SECONDS * 1000;
    return isAlone || this.#isIdle(progress);
  }

  /** When `world.wakeIn` wakes a match that fell asleep at that time. Timers alone cannot keep an idle room going. */
  timerAt(progress: Progress, sleptAt: number): number {
    const { wakeIn } = this.#record;
    const isSet = wakeIn !== null && progress.description.sleep && !this.#isIdle(progress);
    return isSet ? Math.ceil(sleptAt + wakeIn * 1000) : Infinity;
  }

  /** When a sleeping room gives up every seat. */
  expiresAt({ description }: Progress): number {
    const seconds = Math.max(holdSecondsOf(description), description.sleep ? 0 : IDLE_ROOM_SECONDS);
    return Math.ceil(this.#record.seenAt + seconds * 1000);
  }

  /** Until when D1 counts this session as live with no heartbeat. */
  listedUntil(session: string): number {
    return this.#record.listed?.session === session ? this.#record.listed.until : -Infinity;
  }

  list(session: string, until: number): void {
    this.#update({ listed: { session, until } });
  }

  #isIdle({ description: { idleSeconds = DEFAULT_IDLE_SECONDS, tickRate }, tick }: Progress): boolean {
    return idleSeconds !== false && tick - this.#record.pressTick >= idleSeconds * tickRate;
  }

  #update(change: Partial<ActivityRecord>): void {
    this.#record = { ...this.#record, ...change };
  }
}
