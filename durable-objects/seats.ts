import { z } from "zod";
import { TickreelError } from "../room/errors.ts";
import { randomName } from "../room/names.ts";
import { autoplaySchema, type RoomStatus } from "../room/protocol/socket.ts";
import { Allowance } from "./allowance.ts";
import type { Connection } from "./connection.ts";
import { MAX_REPORTS_PER_MINUTE } from "./limits.ts";

export const seatSchema = z.object({
  id: z.string(),
  name: z.string(),
  bot: z.boolean(),
  /** The secret that takes this seat back. */
  resume: z.string(),
  /** When a seat whose socket has dropped is given up. */
  releaseAt: z.number().nullable(),
  autoplay: autoplaySchema.nullable(),
});

export type SeatRecord = z.infer<typeof seatSchema>;

export interface Seat extends SeatRecord {
  connection: Connection | undefined;
  reports: Allowance;
}

/** Such as `ann-k3x9f2`: easy to know in a table, safe as a track's producer, and not met in another room. */
function playerId(name: string): string {
  const word = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .slice(0, 12);
  return `${word || "player"}-${randomName().slice(0, 6)}`;
}

/** Who is in a room, in the order they came. */
export class Seats {
  readonly #seats = new Map<string, Seat>();

  get all(): Seat[] {
    return [...this.#seats.values()];
  }

  get humans(): Seat[] {
    return this.all.filter(({ bot }) => !bot);
  }

  get connections(): Connection[] {
    return this.all.flatMap(({ connection }) => connection ?? []);
  }

  /** The players that the game's bot drives. */
  get driven(): string[] {
    return this.all.filter(({ bot, autoplay }) => bot || autoplay?.on).map(({ id }) => id);
  }

  get records(): SeatRecord[] {
    return this.all.map(({ connection: _connection, reports: _reports, ...record }) => record);
  }

  get status(): Pick<RoomStatus, "players" | "autoplay"> {
    const { all } = this;
    return {
      players: all.map(({ id, name, bot, connection }) => ({
        id,
        name,
        bot,
        connected: bot || !!connection,
      })),
      autoplay: Object.fromEntries(all.flatMap(({ id, autoplay }) => (autoplay ? [[id, autoplay]] : []))),
    };
  }

  get(player: string): Seat | undefined {
    return this.#seats.get(player);
  }

  human(player: string): Seat {
    const seat = this.get(player);
    if (seat && !seat.bot) return seat;
    const known = this.humans.map(({ id }) => id).join(", ") || "none";
    throw new TickreelError("not-found", `the room has no human player "${player}"; it has ${known}`);
  }

  add(record: SeatRecord): Seat {
    const reports = new Allowance(MAX_REPORTS_PER_MINUTE / 60, MAX_REPORTS_PER_MINUTE);
    const seat = { ...record, connection: undefined, reports };
    this.#seats.set(seat.id, seat);
    return seat;
  }

  addHuman(name: string): Seat {
    const id = playerId(name);
    const resume = crypto.randomUUID();
    return this.add({ id, name: name || id, bot: false, resume, releaseAt: null, autoplay: null });
  }

  addBot(): Seat {
    // Bots stay for as long as the room has players, so their count never falls.
    const id = `bot-${this.#seats.size - this.humans.length + 1}`;
    return this.add({ id, name: id, bot: true, resume: "", releaseAt: null, autoplay: null });
  }

  remove(seat: Seat): void {
    this.#seats.delete(seat.id);
    seat.connection = undefined;
  }
}
