import { z } from "zod";
import type { FieldValues } from "../../room/abi/seed.ts";
import { TickreelError } from "../../room/errors.ts";
import { type RoomCaps, type RoomListing, roomCapsSchema } from "../../room/protocol/lobby.ts";
import type { Occupancy, RoomStorage, Visitor } from "../host.ts";
import { CODE_DAYS, DEFAULT_ROOM_CAPS, MAX_WRONG_CODES_PER_MINUTE } from "../limits.ts";
import { TokenBucket } from "../token-bucket.ts";
import { optionsKeyOf, RoomPlans } from "./room-plans.ts";
import { StoredMap } from "./stored-map.ts";

const CAPS_KEY = "caps";
/** A room announces itself at every heartbeat. One that has missed many is gone. */
const FORGET_MS = 180_000;
/** A heartbeat that brings no news is stored only this often, since each write is billed. */
const RESTATE_MS = 60_000;
/** How long a seat that `join` pointed to is held for the socket that should follow. */
const RESERVATION_MS = 5000;

const entrySchema = z.object({
  players: z.int(),
  free: z.int(),
  connected: z.int().default(0),
  build: z.string().optional(),
  asleep: z.object({ until: z.number(), isMatch: z.boolean() }).optional(),
  /** The address of the player who opened it. */
  openedBy: z.string().optional(),
  openedAt: z.number(),
  heardAt: z.number(),
});

type Entry = z.infer<typeof entrySchema>;

/** An open room, as the Worker sees it. */
export type OpenRoom = RoomListing & Pick<Entry, "build" | "connected"> & { isSleepingMatch: boolean };

/** What a player asks of quick match. `options` has every declared field. */
export interface MatchRequest {
  visitor: Visitor;
  options: FieldValues | undefined;
  maxPlayers: number;
}

/** One game's open rooms: quick match, private codes and the caps. Only a room can give a seat; this points to a likely one. */
export class RoomDirectory {
  readonly #storage: RoomStorage;
  readonly #now: () => number;
  readonly #rooms: StoredMap<Entry>;
  readonly #plans: RoomPlans;
  /** By address. */
  readonly #wrongCodes = new Map<string, TokenBucket>();
  /** The seats that `join` has pointed to, oldest first. Their rooms may not be open yet. */
  #reservations: { room: string; until: number }[] = [];

  constructor(storage: RoomStorage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
    this.#rooms = new StoredMap(storage, "room/", entrySchema);
    this.#plans = new RoomPlans(storage, now);
  }

  get caps(): RoomCaps {
    return roomCapsSchema.parse({ ...DEFAULT_ROOM_CAPS, ...JSON.parse(this.#storage.get(CAPS_KEY) ?? "{}") });
  }

  async setCaps(change: Partial<RoomCaps>): Promise<RoomCaps> {
    await this.#storage.write(new Map([[CAPS_KEY, JSON.stringify({ ...this.caps, ...change })]]));
    return this.caps;
  }

  /** The best quick-match room with a seat to spare, or a new one. */
  async join({ visitor, options, maxPlayers }: MatchRequest): Promise<string> {
    await this.#forgetStale();
    const reserved = (room: string): number => this.#reservations.filter((held) => held.room === room).length;
    const found = this.#matches(visitor, optionsKeyOf(options)).find(
      (room) => (this.#rooms.get(room)?.free ?? maxPlayers) > reserved(room),
    );
    if (!found) this.#refuseAtCap(visitor);
    const { room, stored } = found
      ? { room: found, stored: null }
      : this.#plans.add("match", visitor, options);
    this.#reservations.push({ room, until: this.#now() + RESERVATION_MS });
    await stored;
    return room;
  }

  /** The best quick-match room to watch. Without `options`, any will do. */
  async watch(visitor: Visitor, options: FieldValues | undefined): Promise<string> {
    await this.#forgetStale();
    const matches = this.#matches(visitor, options && optionsKeyOf(options));
    const room = matches.find((room) => this.#rooms.get(room)?.connected);
    if (room) return room;
    throw new TickreelError("not-found", "nobody is playing in a public room, so there is nothing to watch");
  }

  /** Makes a private room, and gives its code. */
  async createPrivate(visitor: Visitor, options: FieldValues | undefined): Promise<string> {
    await this.#forgetStale();
    const { room, stored } = this.#plans.add("private", visitor, options);
    await stored;
    return room;
  }

  /** Throws unless a room has this code. An address that has guessed too often is not told either way. */
  async requireCode(code: string, { address }: Visitor): Promise<void> {
    await this.#forgetStale();
    const perMinute = MAX_WRONG_CODES_PER_MINUTE;
    const guesses = this.#wrongCodes.get(address) ?? new TokenBucket(perMinute / 60, perMinute);
    if (!guesses.holds(1, this.#now())) {
      throw new TickreelError(
        "too-many",
        `an address may try ${perMinute} wrong codes a minute; wait a moment`,
      );
    }
    if (this.#plans.has(code) || this.#rooms.get(code)) return;
    guesses.spend(1, this.#now());
    this.#wrongCodes.set(address, guesses);
    const advice = `check its code, which lasts for ${CODE_DAYS} days after the room was last used`;
    throw new TickreelError("not-found", `there is no such room as ${code}; ${advice}`);
  }

  /** Counts a room that is about to open against the caps. Gives its options, if the lobby made it. */
  async register(room: string, visitor: Visitor, free: number): Promise<FieldValues | undefined> {
    await this.#forgetStale();
    if (!this.#rooms.get(room)) this.#refuseAtCap(visitor);
    const [openedAt, openedBy] = [this.#now(), visitor.address];
    await this.#rooms.set(room, { players: 0, connected: 0, free, openedBy, openedAt, heardAt: openedAt });
    await this.#plans.renew(room);
    return this.#plans.optionsOf(room);
  }

  /** Takes a room's news of itself. Null says that it has closed. */
  async announce(room: string, occupancy: Occupancy | null): Promise<void> {
    const now = this.#now();
    const before = this.#rooms.get(room);
    let arrivals = (occupancy?.players ?? Infinity) - (before?.players ?? 0);
    this.#reservations = this.#reservations.filter((held) => held.room !== room || arrivals-- <= 0);
    if (!occupancy) {
      if (before) await Promise.all([this.#rooms.set(room, undefined), this.#plans.renew(room)]);
      return;
    }
    const { openedBy, openedAt = now, heardAt = -Infinity } = before ?? {};
    const entry = entrySchema.parse({ ...occupancy, openedBy, openedAt, heardAt: now });
    const isNews = JSON.stringify({ ...entry, heardAt }) !== JSON.stringify(before);
    if (isNews || (!entry.asleep && now - heardAt >= RESTATE_MS)) await this.#rooms.set(room, entry);
  }

  /** The open rooms, newest first. */
  async list(): Promise<OpenRoom[]> {
    await this.#forgetStale();
    return this.#rooms.entries
      .sort(([, a], [, b]) => b.openedAt - a.openedAt)
      .map(([room, { players, free, asleep, build, connected }]) => ({
        room,
        players,
        open: free > 0,
        ...(asleep && { asleep: true }),
        build,
        connected,
        isSleepingMatch: asleep?.isMatch ?? false,
      }));
  }

  /** The rooms that quick match made, best first: those with someone there, then the near ones, then the fullest. */
  #matches({ continent }: Visitor, optionsKey: string | undefined): string[] {
    return this.#plans.all
      .filter(([, plan]) => plan.kind === "match" && plan.optionsKey === (optionsKey ?? plan.optionsKey))
      .flatMap(([room, plan]) => {
        const entry = this.#rooms.get(room);
        const isNear = plan.continent === continent;
        const isExpected = this.#reservations.some((held) => held.room === room);
        // A room is placed where its first player is, so one that nobody is on the way to is no use from afar.
        if (!entry && (plan.askedBy === null || !(isNear || isExpected))) return [];
        const isAttended = isExpected || (entry?.connected ?? 0) > 0;
        return { room, attended: Number(isAttended), near: Number(isNear), players: entry?.players ?? 0 };
      })
      .sort((a, b) => b.attended - a.attended || b.near - a.near || b.players - a.players)
      .map(({ room }) => room);
  }

  #refuseAtCap({ address, capped }: Visitor): void {
    const { caps } = this;
    const entries = this.#rooms.entries.map(([, entry]) => entry);
    const refuse = (among: Entry[], who: string, maxLive: number, maxSleeping: number): void => {
      const sleeping = among.filter(({ asleep }) => asleep?.isMatch).length;
      const live = among.length - sleeping;
      const full =
        live >= maxLive ? `${live} live rooms` : sleeping >= maxSleeping && `${sleeping} sleeping matches`;
      if (full)
        throw new TickreelError(
          "too-many",
          `${who} ${full}, which is its limit; try again when one has closed`,
        );
    };
    refuse(entries, "this game has", caps.maxRooms, caps.maxSleeping);
    const own = capped ? entries.filter(({ openedBy }) => openedBy === address) : [];
    refuse(own, "this address has opened", caps.maxRoomsPerAddress, caps.maxSleepingPerAddress);
  }

  async #forgetStale(): Promise<void> {
    const now = this.#now();
    this.#reservations = this.#reservations.filter(({ until }) => until > now);
    for (const [address, guesses] of this.#wrongCodes) {
      if (guesses.holds(MAX_WRONG_CODES_PER_MINUTE, now)) this.#wrongCodes.delete(address);
    }
    const stale = this.#rooms.entries.filter(
      ([, { heardAt, asleep }]) => now - (asleep?.until ?? heardAt) > FORGET_MS,
    );
    await Promise.all(stale.map(([room]) => this.announce(room, null)));
    await this.#plans.forgetExpired((room) => this.#rooms.get(room) !== undefined);
  }
}
