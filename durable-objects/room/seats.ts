import type { FieldValues } from "../../room/abi/seed.ts";
import { TickreelError } from "../../room/errors.ts";
import { MAX_FORMER_PLAYERS } from "../../room/limits.ts";
import { randomName, wordOf } from "../../room/names.ts";
import type { Autoplay, RoomStatus } from "../../room/protocol/socket.ts";
import { MAX_REPORTS_PER_MINUTE } from "../limits.ts";
import type { SeatRecord } from "../persistence/record.ts";
import type { SavedReader } from "../persistence/save-queue.ts";
import { TokenBucket } from "../token-bucket.ts";
import type { CueQueue, WaitingCue } from "./cue-queue.ts";

/** A player's place in a room. It outlasts their socket. */
export type Seat = Readonly<SeatRecord>;

/** A seat's autoplay after a change, as the log has it. */
export type AutoplayChange = { player: string } & Autoplay;

/** For a player without a token, such as `ann-k3x9f2`: safe as a track's producer, and not met in another room. */
function passingId(name: string): string {
  return `${wordOf(name, "player")}-${randomName().slice(0, 6)}`;
}

function joinCue({ id: player, name, bot }: Seat, saved?: FieldValues): WaitingCue {
  return { type: "join", player, name, ...(bot && { bot }), ...(saved && { saved }) };
}

/** Who plays in a room, in the order they came, and how long a dropped seat waits. It queues their joins and leaves. */
export class Seats {
  readonly #cues: CueQueue;
  readonly #seats = new Map<string, SeatRecord>();
  readonly #reportLimits = new WeakMap<Seat, TokenBucket>();
  /** The last seats to be given up, since a game may still save for their players. */
  #justLeft: Seat[] = [];

  constructor(cues: CueQueue) {
    this.#cues = cues;
  }

  get all(): Seat[] {
    return [...this.#seats.values()];
  }

  get humans(): Seat[] {
    return this.all.filter(({ bot }) => !bot);
  }

  /** By player, the names that they gave. */
  get names(): Record<string, string> {
    const named = [...this.#justLeft, ...this.humans].filter(({ id, name }) => name !== id);
    return Object.fromEntries(named.map(({ id, name }) => [id, name]));
  }

  /** The humans who have a socket. */
  get connected(): number {
    return this.humans.filter(({ releaseAt }) => releaseAt === null).length;
  }

  /** The players that the game's bot drives. */
  get botDriven(): string[] {
    return this.all
      .filter(({ bot, botFailed, autoplay }) => (bot ? !botFailed : autoplay?.on))
      .map(({ id }) => id);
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

  /** Takes back the seats of a stored record. Those that have lost their socket since wait until `releaseAt`. */
  restore(records: SeatRecord[], connected: string[], releaseAt: number): void {
    for (const seat of records) {
      const isHere = seat.bot || connected.includes(seat.id);
      this.#seats.set(seat.id, { ...seat, releaseAt: isHere ? null : (seat.releaseAt ?? releaseAt) });
    }
  }

  addHuman({ name, id = passingId(name), saved }: { name: string; id?: string; saved?: FieldValues }): Seat {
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
    if (this.#cues.changesPlayers) this.#cues.add(joinCue(seat, saved));
    else this.#cues.addFirst(joinCue(seat, saved));
    return seat;
  }

  addBot(): void {
    let number = 1;
    while (this.#seats.has(`bot-${number}`)) number++;
    const id = `bot-${number}`;
    const seat = { id, name: id, bot: true, resume: "", releaseAt: null, autoplay: null };
    this.#seats.set(id, seat);
    this.#cues.add(joinCue(seat));
  }

  /** Removes that bot, or the last one that was added. */
  removeBot(player?: string): void {
    const bots = this.all.filter(({ bot }) => bot).map(({ id }) => id);
    const id = player ?? bots.at(-1);
    if (id === undefined || !bots.includes(id)) {
      const missing = player === undefined ? "" : ` "${player}"; it has ${bots.join(", ") || "none"}`;
      throw new TickreelError("not-found", `the room has no bot${missing}`);
    }
    this.#release(id);
  }

  /** Stops the game's bot driving a seat for which it threw. Gives the change, if that was a human's autoplay. */
  stopBot(player: string): AutoplayChange | undefined {
    const seat = this.#seats.get(player);
    if (seat?.bot) seat.botFailed = true;
    return seat && !seat.bot ? this.setAutoplay(player, { on: false, by: "room" }) : undefined;
  }

  /** Lets the bots that failed play again, on new code or in a new world. */
  retryBots(): void {
    for (const seat of this.#seats.values()) delete seat.botFailed;
  }

  /** The seat that a socket has a claim to. Throws for a resume token whose seat is gone. */
  claimedBy({
    resume,
    player,
  }: {
    resume?: string | undefined;
    player?: string | undefined;
  }): Seat | undefined {
    const seat = this.humans.find((human) => (resume ? human.resume === resume : human.id === player));
    if (seat || !resume) return seat;
    throw new TickreelError("not-found", "that seat is gone; connect without ?resume= to take a new one");
  }

  /** Stops a seat's wait, since its player is back. */
  reconnect(player: string): void {
    this.#human(player).releaseAt = null;
  }

  /** Holds the seat of a player whose socket has closed, until that time. */
  hold(player: string, until: number): void {
    this.#human(player).releaseAt = until;
  }

  /** Gives up the seats whose time has come. */
  releaseOverdue(now: number): void {
    for (const { id, releaseAt } of this.all) {
      if (releaseAt !== null && releaseAt <= now) this.#release(id);
    }
  }

  /** For a new world: every seat joins again, and has autoplay on only if it was armed. */
  rejoin(saved: SavedReader | undefined): AutoplayChange[] {
    this.#cues.clear();
    this.retryBots();
    for (const seat of this.all) this.#cues.add(joinCue(seat, saved?.(seat.id)));
    return this.humans.flatMap(
      ({ id, autoplay }) => this.setAutoplay(id, { on: !!autoplay?.armed, armed: false, by: "room" }) ?? [],
    );
  }

  clear(): void {
    this.#seats.clear();
    this.#cues.clear();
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

  /** Notes an input's `seq`, and gives the one before. Throws unless it is higher, so that no input is played twice. */
  countInput(player: string, seq: number | undefined): number | undefined {
    const seat = this.#human(player);
    const last = seat.seq;
    if (seq === undefined) return last;
    if (last !== undefined && seq <= last)
      throw new TickreelError(
        "conflict",
        `the input's seq is ${seq}, but this seat has already sent ${last}`,
      );
    seat.seq = seq;
    return last;
  }

  /** The `seq` of a player's latest input that is played or refused, once the cues that are due by `tick` are played, if any are. */
  ackOf(player: string, tick = -1): number | undefined {
    const waiting = this.#cues.firstInputAfter(player, tick);
    return waiting ? waiting.seqBefore : this.#seats.get(player)?.seq;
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

  #release(player: string): void {
    this.#justLeft = [...this.#justLeft, ...this.humans.filter(({ id }) => id === player)].slice(
      -MAX_FORMER_PLAYERS,
    );
    this.#seats.delete(player);
    this.#cues.add({ type: "leave", player });
  }

  #human(player: string): SeatRecord {
    const seat = this.#seats.get(player);
    if (seat && !seat.bot) return seat;
    const known = this.humans.map(({ id }) => id).join(", ") || "none";
    throw new TickreelError("not-found", `the room has no human player "${player}"; it has ${known}`);
  }
}
