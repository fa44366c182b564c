import pLimit from "p-limit";
import type { Occupancy, RoomAddress, RoomHost } from "../host.ts";

/** A room's side of the lobby: it announces how full the room is, in order, whenever that changes. */
export class LobbyClient {
  readonly #host: Pick<RoomHost, "announce" | "warn">;
  readonly #queue = pLimit(1);
  #announced: string | undefined;
  #arrived: string | undefined;

  constructor(host: Pick<RoomHost, "announce" | "warn">) {
    this.#host = host;
  }

  update(address: RoomAddress, occupancy: Occupancy | null): void {
    const text = JSON.stringify(occupancy);
    if (text === this.#announced) return;
    this.#announced = text;
    this.#queue(async () => {
      await this.#host.announce(address, occupancy);
      this.#arrived = text;
    }).catch((cause) => this.#host.warn("the lobby could not be reached", cause));
  }

  /** Whether the latest update has arrived. */
  get upToDate(): boolean {
    return this.#arrived === this.#announced;
  }

  /** Has the next update sent even if nothing changed: as a heartbeat, and in place of one that failed. */
  expire(): void {
    this.#announced = undefined;
  }

  /** Resolves once the updates so far have arrived or failed. */
  settled(): Promise<void> {
    return this.#queue(() => {});
  }
}
