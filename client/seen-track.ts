import type { SeenPart } from "../room/recording/track.ts";
import type { Connection } from "./connection.ts";

/** A minute of play. A connection that is down for longer has nothing new to show. */
const MAX_UNCONFIRMED = 60;

/**
 * Sends the track of what was seen. A part is of no use without those before it, so those that may have been lost
 * go again: after a reconnect, and after a sleep, in which a room forgets what it is sent.
 */
export class SeenTrack {
  readonly #connection: Connection;
  #unconfirmed: { session: string; part: SeenPart; sentMs: number }[] = [];
  #isAsleep: boolean;

  constructor(connection: Connection, isAsleep: boolean) {
    this.#connection = connection;
    this.#isAsleep = isAsleep;
    connection.on("message", (message) => {
      const wasAsleep = this.#isAsleep;
      if (message.type === "status") this.#isAsleep = message.asleep === true;
      if (this.#isAsleep) return;
      if (message.type === "welcome" || wasAsleep)
        for (const { session, part } of this.#unconfirmed.splice(0)) this.add(session, part);
      // A ping's id is when it was sent, and the room has had whatever went before it.
      if (message.type === "pong")
        this.#unconfirmed = this.#unconfirmed.filter(({ sentMs }) => sentMs + 1 > (message.id ?? 0));
    });
  }

  add(session: string, part: SeenPart): void {
    if (!this.#isAsleep) this.#connection.send({ type: "seen", session, ...part });
    if (this.#unconfirmed.length < MAX_UNCONFIRMED)
      this.#unconfirmed.push({ session, part, sentMs: performance.now() });
  }
}
