import { z } from "zod";
import type { FieldValues } from "../../room/abi/seed.ts";
import { optionText } from "../../room/engine/origin.ts";
import { TickreelError } from "../../room/errors.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { hashText } from "../../room/hash.ts";
import { randomName } from "../../room/names.ts";
import { randomRoomCode } from "../../room/room-codes.ts";
import type { RoomStorage, Visitor } from "../host.ts";
import { CODE_DAYS, MAX_CODES, MAX_CODES_PER_ADDRESS, MAX_UNOPENED_PER_ADDRESS } from "../limits.ts";
import { StoredMap } from "./stored-map.ts";

/* A plan is the lobby's entry for a room name that it gave out, with the options. It outlasts the room's sessions. */

const OPTIONS_PREFIX = "options/";
/** How long a plan lasts while its room is not open. */
const LIFETIME_MS = { match: 600_000, private: CODE_DAYS * 86_400_000 };

const planSchema = z.object({
  kind: z.enum(["match", "private"]),
  /** Equal for equal options. The options themselves stay out of memory. */
  optionsKey: z.string(),
  continent: z.string().optional(),
  /** The address that asked for the room, until a player opens it. */
  askedBy: z.string().nullable(),
  /** The same address, for as long as the plan lasts. */
  madeBy: z.string().optional(),
  expiresAt: z.number(),
});

export type RoomPlan = z.infer<typeof planSchema>;

/** What quick match compares. `options` must have every declared field. */
export function optionsKeyOf(options: FieldValues | undefined): string {
  return hashText(optionText(options ?? {}));
}

/** The rooms that a lobby has made, for quick match or with a private code, and their options. */
export class RoomPlans {
  readonly #storage: RoomStorage;
  readonly #now: () => number;
  readonly #plans: StoredMap<RoomPlan>;

  constructor(storage: RoomStorage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
    this.#plans = new StoredMap(storage, "plan/", planSchema);
  }

  get all(): [room: string, plan: RoomPlan][] {
    return this.#plans.entries;
  }

  has(room: string): boolean {
    return this.#plans.get(room) !== undefined;
  }

  /** Makes a room, and gives its name at once, so that the next caller can be sent there while it is being stored. */
  add(
    kind: RoomPlan["kind"],
    visitor: Visitor,
    options: FieldValues | undefined,
  ): { room: string; stored: Promise<unknown> } {
    this.#refuseAtCap(kind, visitor);
    const newName = kind === "private" ? randomRoomCode : randomName;
    let room = newName();
    while (this.has(room)) room = newName();
    const stored = Promise.all([
      this.#plans.set(room, {
        kind,
        optionsKey: optionsKeyOf(options),
        continent: visitor.continent,
        askedBy: visitor.address,
        madeBy: visitor.address,
        expiresAt: this.#now() + LIFETIME_MS[kind],
      }),
      this.#storage.write(new Map([[OPTIONS_PREFIX + room, stringifyExact(options ?? {})]])),
    ]);
    return { room, stored };
  }

  /** The options of a room that the lobby made. */
  optionsOf(room: string): FieldValues | undefined {
    const text = this.#storage.get(OPTIONS_PREFIX + room);
    // `add` wrote it.
    return text === undefined ? undefined : (parseExact(text) as FieldValues);
  }

  /** Notes that the room has opened or closed, which starts its plan's lifetime again. */
  async renew(room: string): Promise<void> {
    const plan = this.#plans.get(room);
    if (plan)
      await this.#plans.set(room, {
        ...plan,
        askedBy: null,
        expiresAt: this.#now() + LIFETIME_MS[plan.kind],
      });
  }

  /** Deletes the plans whose time is up, but for those of open rooms. */
  async forgetExpired(isOpen: (room: string) => boolean): Promise<void> {
    const expired = this.all.filter(([room, { expiresAt }]) => expiresAt <= this.#now() && !isOpen(room));
    await Promise.all(
      expired.flatMap(([room]) => [
        this.#plans.set(room, undefined),
        this.#storage.write(new Map([[OPTIONS_PREFIX + room, undefined]])),
      ]),
    );
  }

  #refuseAtCap(kind: RoomPlan["kind"], { address, capped }: Visitor): void {
    const unopened = this.all.filter(([, { askedBy }]) => askedBy === address).length;
    if (capped && unopened >= MAX_UNOPENED_PER_ADDRESS) {
      const message = `this address has made ${unopened} rooms that nobody has entered, which is its limit; use one of them`;
      throw new TickreelError("too-many", message);
    }
    if (kind !== "private") return;
    const codes = this.all.filter(([, plan]) => plan.kind === kind);
    if (capped && codes.filter(([, { madeBy }]) => madeBy === address).length >= MAX_CODES_PER_ADDRESS) {
      const message = `this address has made ${MAX_CODES_PER_ADDRESS} private rooms, which is its limit; use one of them`;
      throw new TickreelError("too-many", message);
    }
    if (codes.length >= MAX_CODES) {
      throw new TickreelError("too-many", `this game has ${MAX_CODES} private rooms, which is its limit`);
    }
  }
}
