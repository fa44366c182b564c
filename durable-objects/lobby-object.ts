import { DurableObject } from "cloudflare:workers";
import type { FieldValues } from "../room/abi/seed.ts";
import type { RoomCaps } from "../room/protocol/lobby.ts";
import { type Reply, toReply } from "../room/reply.ts";
import type { Occupancy, Visitor } from "./host.ts";
import { type MatchRequest, type OpenRoom, RoomDirectory } from "./lobby/room-directory.ts";
import { durableStorage } from "./persistence/durable-storage.ts";

/** A game's `RoomDirectory` as a Durable Object, named by the game's slug. */
export class Lobby extends DurableObject<unknown> {
  readonly #directory = new RoomDirectory(durableStorage(this.ctx.storage), Date.now);

  join(request: MatchRequest): Promise<Reply<string>> {
    return toReply(() => this.#directory.join(request));
  }

  watch(visitor: Visitor, options: FieldValues | undefined): Promise<Reply<string>> {
    return toReply(() => this.#directory.watch(visitor, options));
  }

  createPrivate(visitor: Visitor, options: FieldValues | undefined): Promise<Reply<string>> {
    return toReply(() => this.#directory.createPrivate(visitor, options));
  }

  requireCode(code: string, visitor: Visitor): Promise<Reply<void>> {
    return toReply(() => this.#directory.requireCode(code, visitor));
  }

  register(room: string, visitor: Visitor, free: number): Promise<Reply<FieldValues | undefined>> {
    return toReply(() => this.#directory.register(room, visitor, free));
  }

  announce(room: string, occupancy: Occupancy | null): Promise<void> {
    return this.#directory.announce(room, occupancy);
  }

  list(): Promise<OpenRoom[]> {
    return this.#directory.list();
  }

  caps(): RoomCaps {
    return this.#directory.caps;
  }

  setCaps(change: Partial<RoomCaps>): Promise<RoomCaps> {
    return this.#directory.setCaps(change);
  }
}
