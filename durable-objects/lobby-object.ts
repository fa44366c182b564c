import { DurableObject } from "cloudflare:workers";
import type { RoomListing } from "../room/protocol/socket.ts";
import { type Reply, toReply } from "../room/reply.ts";
import type { Occupancy } from "./host.ts";
import { RoomDirectory } from "./lobby/room-directory.ts";
import { durableStorage } from "./persistence/durable-storage.ts";

/** A game's `RoomDirectory` as a Durable Object, named by the game's slug. */
export class Lobby extends DurableObject<unknown> {
  readonly #directory = new RoomDirectory(durableStorage(this.ctx.storage), Date.now);

  join(maxPlayers: number): Promise<Reply<string>> {
    return toReply(() => this.#directory.join(maxPlayers));
  }

  register(room: string, free: number): Promise<Reply<void>> {
    return toReply(() => this.#directory.register(room, free));
  }

  announce(room: string, occupancy: Occupancy | null): Promise<void> {
    return this.#directory.announce(room, occupancy);
  }

  list(): Promise<RoomListing[]> {
    return this.#directory.list();
  }
}
