import type { SeenPart } from "../room/recording/track.ts";
import type { Connection } from "./connection.ts";

/** A minute of play. A connection that is down for longer has nothing new to show. */
const MAX_UNCONFIRMED = 60;

/** Sends the track of what was seen. A part is of no use without those before it, so it goes again after a reconnect. */
export class SeenTrack {
  readonly #connection: Connection;
  #unconfirmed: { session: string; part: SeenPart; sentMs: number }[] = [];

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.on("message", (message) => {
      if (message.type === "welcome")
        for (const { session, part } of this.#unconfirmed.splice(0)) this.add(session, part);
      // A ping's id is when it was sent, and the room has had whatever went before it.
      if (message.type === "pong")
        this.#unconfirmed = this.#unconfirmed.filter(({ sentMs }) => sentMs + 1 > (message.id ?? 0));
    });
  }

  add(session: string, part: SeenPart): void {
    this.#connection.send({ type: "seen", session, ...part });
    if (this.#unconfirmed.length < MAX_UNCONFIRMED)
      this.#unconfirmed.push({ session, part, sentMs: performance.now() });
  }
}
