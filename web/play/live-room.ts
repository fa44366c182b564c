import { type Signal, signal } from "@preact/signals";
import type { ConnectionState, Room, RoomStatus } from "../../client/index.ts";
import type { Description } from "../../room/abi/description.ts";
import { route } from "../../room/protocol/http.ts";
import type { Control } from "../../room/protocol/socket.ts";
import { request } from "../platform.ts";
import { attempt, toast } from "../ui/toast.tsx";

/** A room that the page has entered, and the token of the player that it entered as. */
export interface Visit {
  room: Room;
  token: string | undefined;
}

/** The play page's room: its state as signals for components to read, and the owner's controls. */
export class LiveRoom {
  readonly game: string;
  readonly room: Room;
  readonly token: Visit["token"];
  /** The room's route. */
  readonly path: string;
  readonly status: Signal<RoomStatus>;
  readonly connection: Signal<ConnectionState>;
  readonly rttMs: Signal<number | undefined>;
  /** Of the running build, once it has arrived. */
  readonly description: Signal<Description | undefined>;
  /** Why the running build's files could not be fetched. */
  readonly buildError = signal<unknown>();
  /** Whether the view on the stage draws the game's ending itself. */
  readonly drawsEnding = signal(false);

  constructor(game: string, { room, token }: Visit) {
    this.game = game;
    this.room = room;
    this.token = token;
    this.path = route`/games/${game}/rooms/${room.name}`;
    this.status = signal(room.status);
    this.connection = signal(room.connection);
    this.rttMs = signal(room.rttMs);
    this.description = signal(room.files?.description);
    for (const event of ["status", "connection", "ping", "build"] as const)
      room.on(event, () => this.#refresh());
    room.on("build", (error) => {
      this.buildError.value = error;
    });
    room.on("refusal", ({ message }) => toast(message, "warn"));
    room.on("reseated", () => toast("The room no longer had your seat, so you have joined afresh", "warn"));
  }

  steer(control: Control): Promise<void> {
    return attempt(() => request(`${this.path}/control`, { method: "POST", body: control }));
  }

  /** For a link that leads away. A seat in a game that sleeps is kept, since its matches last for days. */
  exit(): void {
    void (this.description.peek()?.sleep ? this.room.disconnect() : this.room.leave());
  }

  #refresh(): void {
    const { status, connection, rttMs, files } = this.room;
    this.status.value = status;
    this.connection.value = connection;
    this.rttMs.value = rttMs;
    this.description.value = files?.description;
  }
}
