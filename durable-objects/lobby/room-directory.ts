import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import type { RoomListing } from "../../room/protocol/socket.ts";
import type { Occupancy, RoomStorage } from "../host.ts";
import { MAX_ROOMS_PER_GAME } from "../limits.ts";

const PREFIX = "room/";
/** A room announces itself at every heartbeat. One that has missed many is gone. */
const FORGET_MS = 180_000;
/** How long a seat that `join` pointed to is held for the socket that should follow. */
const RESERVATION_MS = 5000;

const listedSchema = z.object({
  players: z.int(),
  free: z.int(),
  openedAt: z.number(),
  heardAt: z.number(),
});

type Listed = z.infer<typeof listedSchema>;

/** The list of one game's live rooms and their free seats. Only a room can give a seat; this points to a likely one. */
export class RoomDirectory {
  readonly #storage: RoomStorage;
  readonly #now: () => number;
  readonly #rooms = new Map<string, Listed>();
  /** The seats that `join` has pointed to, oldest first. Their rooms may not exist yet. */
  #reservations: { room: string; until: number }[] = [];

  constructor(storage: RoomStorage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
    for (const key of storage.keys(PREFIX)) {
      this.#rooms.set(key.slice(PREFIX.length), listedSchema.parse(JSON.parse(storage.get(key) ?? "")));
    }
  }

  /** The fullest room with a seat to spare, or a new name. */
  async join(maxPlayers: number): Promise<string> {
    await this.#forgetStale();
    const spare = new Map(
      [...this.#rooms].sort(([, a], [, b]) => b.players - a.players).map(([room, { free }]) => [room, free]),
    );
    for (const { room } of this.#reservations) spare.set(room, (spare.get(room) ?? maxPlayers) - 1);
    let room = [...spare].find(([, seats]) => seats > 0)?.[0];
    if (room === undefined) {
      this.#refuseAtCap();
      room = randomName();
    }
    this.#reservations.push({ room, until: this.#now() + RESERVATION_MS });
    return room;
  }

  async register(room: string, free: number): Promise<void> {
    await this.#forgetStale();
    if (!this.#rooms.has(room)) this.#refuseAtCap();
    await this.announce(room, { players: 0, free });
  }

  async announce(room: string, occupancy: Occupancy | null): Promise<void> {
    const before = this.#rooms.get(room);
    let arrivals = (occupancy?.players ?? Infinity) - (before?.players ?? 0);
    this.#reservations = this.#reservations.filter((held) => held.room !== room || arrivals-- <= 0);
    const listed = occupancy && {
      ...occupancy,
      openedAt: before?.openedAt ?? this.#now(),
      heardAt: this.#now(),
    };
    if (listed) this.#rooms.set(room, listed);
    else this.#rooms.delete(room);
    await this.#storage.write(new Map([[PREFIX + room, listed ? JSON.stringify(listed) : undefined]]));
  }

  /** The live rooms, newest first. */
  async list(): Promise<RoomListing[]> {
    await this.#forgetStale();
    return [...this.#rooms]
      .sort(([, a], [, b]) => b.openedAt - a.openedAt)
      .map(([room, { players, free }]) => ({ room, players, open: free > 0 }));
  }

  #refuseAtCap(): void {
    if (this.#rooms.size < MAX_ROOMS_PER_GAME) return;
    throw new TickreelError(
      "too-many",
      `this game has ${this.#rooms.size} live rooms, which is its limit; try again when one has closed`,
    );
  }

  async #forgetStale(): Promise<void> {
    const now = this.#now();
    this.#reservations = this.#reservations.filter(({ until }) => until > now);
    const stale = [...this.#rooms].filter(([, { heardAt }]) => now - heardAt > FORGET_MS);
    await Promise.all(stale.map(([room]) => this.announce(room, null)));
  }
}
