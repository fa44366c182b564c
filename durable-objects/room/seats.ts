import { TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import type { Autoplay, RoomStatus } from "../../room/protocol/socket.ts";
import { MAX_REPORTS_PER_MINUTE } from "../limits.ts";
import type { SeatRecord } from "../persistence/record.ts";
import { TokenBucket } from "../token-bucket.ts";
import type { CueQueue, WaitingCue } from "./cue-queue.ts";

/** A player's place in a room. It outlasts their socket. */
export type Seat = Readonly<SeatRecord>;

/** A seat's autoplay after a change, as the log has it. */
export type AutoplayChange = { player: string } & Autoplay;

/** Such as `ann-k3x9f2`: easy to know in a table, safe as a track's producer, and not met in another room. */
function playerId(name: string): string {
  const word = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .slice(0, 12);
  return `${word || "player"}-${randomName().slice(0, 6)}`;
}

function joinCue({ id: player, name, bot }: Seat): WaitingCue {
  return { type: "join", player, name, ...(bot && { bot }) };
}

/** Who plays in a room, in the order they came, and how long a dropped seat waits. It queues their joins and leaves. */
export class Seats {
  readonly #cues: CueQueue;
  readonly #seats = new Map<string, SeatRecord>();
  readonly #reportLimits = new WeakMap<Seat, TokenBucket>();

  constructor(cues: CueQueue) {
    this.#cues = cues;
  }

  get all(): Seat[] {
    return [...this.#seats.values()];
  }

  get humans(): Seat[] {
    return this.all.filter(({ bot }) => !bot);
  }

  /** The players that the game's bot drives. */
  get botDriven(): string[] {
    return this.all.filter(({ bot, autoplay }) => bot || autoplay?.on).map(({ id }) => id);
  }

  /** When the first dropped seat is given up. */
  get nextReleaseAt(): number {
    return Math.min(...this.all.map(({ releaseAt }) => releaseAt ?? Infinity));
  }

  get status(): Pick<RoomStatus, "players" | "autoplay"> {
    const { all } = this;
    return {
      players: all.map(({ id, name, bot, releaseAt }) => ({ id, name, bot, connected: releaseAt === null })),
      autoplay: Object.fromEntries(all.flatMap(({ id, autoplay }) => (autoplay ? [[id, autoplay]] : []))),
    };
  }

  /** Takes back the seats of a stored record. Those that were connected wait until `releaseAt`. */
  restore(records: SeatRecord[], releaseAt: number): void {
    for (const seat of records) {
      this.#seats.set(seat.id, { ...seat, releaseAt: seat.bot ? null : (seat.releaseAt ?? releaseAt) });
    }
  }

  addHuman(name: string): Seat {
    const id = playerId(name);
    const seat = {
      id,
      name: name || id,
      bot: false,
      resume: crypto.randomUUID(),
      releaseAt: null,
      autoplay: null,
    };
    this.#seats.set(id, seat);
    // Ahead of the inputs that wait, since one of them may lock the room.
    if (this.#cues.changesPlayers) this.#cues.add(joinCue(seat));
    else this.#cues.addFirst(joinCue(seat));
    return seat;
  }

  addBot(): void {
    // Bots stay for as long as the room has players, so their count never falls.
    const id = `bot-${this.#seats.size - this.humans.length + 1}`;
    const seat = { id, name: id, bot: true, resume: "", releaseAt: null, autoplay: null };
    this.#seats.set(id, seat);
    this.#cues.add(joinCue(seat));
  }

  /** Gives a seat back to the holder of its resume token. */
  resume(token: string): Seat {
    const seat = [...this.#seats.values()].find(({ bot, resume }) => !bot && resume === token);
    if (!seat)
      throw new TickreelError("not-found", "that seat is gone; connect without ?resume= to take a new one");
    seat.releaseAt = null;
    return seat;
  }

  /** Holds the seat of a player whose socket has closed, until that time. */
  hold(player: string, until: number): void {
    this.#human(player).releaseAt = until;
  }

  /** Gives up the seats whose time has come. */
  releaseOverdue(now: number): void {
    for (const { id, releaseAt } of this.all) {
      if (releaseAt === null || releaseAt > now) continue;
      this.#seats.delete(id);
      this.#cues.add({ type: "leave", player: id });
    }
  }

  /** For a new world: every seat joins again, and has autoplay on only if it was armed. */
  rejoin(): AutoplayChange[] {
    this.#cues.drop();
    for (const seat of this.all) this.#cues.add(joinCue(seat));
    return this.humans.flatMap(
      ({ id, autoplay }) => this.setAutoplay(id, { on: !!autoplay?.armed, armed: false, by: "room" }) ?? [],
    );
  }

  clear(): void {
    this.#seats.clear();
    this.#cues.drop();
  }

  /** Changes a seat's autoplay. Gives nothing if it was already so. */
  setAutoplay(player: string, change: Partial<Autoplay> & Pick<Autoplay, "by">): AutoplayChange | undefined {
    const seat = this.#human(player);
    const { on = false, armed = false } = seat.autoplay ?? {};
    const next = { on, armed, ...change };
    if (next.on === on && next.armed === armed) return undefined;
    seat.autoplay = next;
    return { player, ...next };
  }

  /** Counts a report against its seat's rate limit, which a new socket does not reset. Throws past it. */
  countReport(player: string, now: number): void {
    const seat = this.#human(player);
    const limit =
      this.#reportLimits.get(seat) ?? new TokenBucket(MAX_REPORTS_PER_MINUTE / 60, MAX_REPORTS_PER_MINUTE);
    this.#reportLimits.set(seat, limit);
    if (limit.spend(1, now)) return;
    throw new TickreelError("too-many", `a player may report ${MAX_REPORTS_PER_MINUTE} moments a minute`);
  }

  #human(player: string): SeatRecord {
    const seat = this.#seats.get(player);
    if (seat && !seat.bot) return seat;
    const known = this.humans.map(({ id }) => id).join(", ") || "none";
    throw new TickreelError("not-found", `the room has no human player "${player}"; it has ${known}`);
  }
}
