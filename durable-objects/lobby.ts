import { DurableObject } from "cloudflare:workers";
import type { RoomListing } from "../room/protocol/socket.ts";
import type { Vacancy } from "./host.ts";
import { type Reply, toReply } from "./reply.ts";
import { durableStorage } from "./storage.ts";
import { Vacancies } from "./vacancies.ts";

/** One for each game, named by its slug. */
export class Lobby extends DurableObject<unknown> {
  readonly #vacancies = new Vacancies(durableStorage(this.ctx.storage), Date.now);

  join(maxPlayers: number): Promise<Reply<string>> {
    return toReply(() => this.#vacancies.join(maxPlayers));
  }

  open(room: string, free: number): Promise<Reply<void>> {
    return toReply(() => this.#vacancies.open(room, free));
  }

  announce(room: string, vacancy: Vacancy | null): Promise<void> {
    return this.#vacancies.announce(room, vacancy);
  }

  list(): Promise<RoomListing[]> {
    return this.#vacancies.list();
  }
}
