import { signal } from "@preact/signals";
import ReconnectingWebSocket from "partysocket/ws";
import type { Frame } from "../../room/abi/frame.ts";
import { parseExact, toPlainJson } from "../../room/exact-json.ts";
import {
  CLOSE_CODES,
  type ClientMessage,
  PING_SECONDS,
  type RoomStatus,
  type ServerMessage,
} from "../../room/protocol/socket.ts";
import { withQuery } from "../address.ts";

/** Pings that may go unanswered before a socket that looks open is given up. */
const MAX_UNANSWERED = 3;
/** Any code but 1000 keeps the seat. */
const GONE_QUIET = 4999;

export interface SeatState {
  link: "joining" | "open" | "reconnecting" | "refused" | "replaced" | "ended" | "flooded";
  player?: string;
  status?: RoomStatus;
  /** The room's reason for closing the socket. */
  refusal?: string;
  rttMs?: number;
}

interface SeatOptions {
  /** The room's route. */
  path: string;
  name: string;
  onFrame(frame: Frame): void;
  /** An input, a report or the old seat was refused. */
  onRefusal(message: string): void;
}

const FINAL_LINKS = ["refused", "replaced", "ended", "flooded"] as const;

/** Inside a `json` field, the room could not tell "-0" from text, so a view's stray -0 goes as 0. */
function toText(message: ClientMessage): string {
  return JSON.stringify(message, (_key, value) =>
    typeof value === "object" || value === 0 ? value : toPlainJson(value),
  );
}

/** A player's place in a room. It survives dropped sockets, and a reload of the page. */
export class Seat {
  readonly state = signal<SeatState>({ link: "joining" });
  readonly #options: SeatOptions;
  readonly #socket: ReconnectingWebSocket;
  readonly #pinger = setInterval(() => this.#ping(), PING_SECONDS * 1000);
  #resume: string | null;
  #received = 0;
  #unanswered = 0;
  #pingedAtMs = 0;
  #lastError: string | undefined;

  constructor(options: SeatOptions) {
    this.#options = options;
    // The token is stored only between pages, so that a duplicated tab is a new player and not a thief.
    this.#resume = sessionStorage.getItem(options.path);
    sessionStorage.removeItem(options.path);
    addEventListener("pagehide", () => this.#resume && sessionStorage.setItem(options.path, this.#resume));

    const url = (): string =>
      location.origin.replace(/^http/, "ws") +
      withQuery(`${options.path}/socket`, { name: options.name, resume: this.#resume });
    this.#socket = new ReconnectingWebSocket(url, [], {
      minReconnectionDelay: 250,
      maxReconnectionDelay: 2000,
      connectionTimeout: 15_000,
      // An input that is seconds late is worse than none.
      maxEnqueuedMessages: 0,
    });
    this.#socket.onopen = () => {
      this.#received = 0;
      this.#unanswered = 0;
    };
    // The room serves this page too, so its messages are the protocol's.
    this.#socket.onmessage = ({ data }) => this.#hear(parseExact(data) as ServerMessage);
    this.#socket.onclose = ({ code, reason }) => this.#closed(code, reason);
  }

  /** Whether the message went out. */
  send(message: ClientMessage): boolean {
    return this.state.value.link === "open" && this.#socket.send(toText(message));
  }

  /** Gives up the seat at once. */
  leave(): void {
    this.#resume = null;
    clearInterval(this.#pinger);
    this.#socket.onclose = null;
    this.#socket.close(CLOSE_CODES.left);
  }

  #update(change: Partial<SeatState>): void {
    this.state.value = { ...this.state.peek(), ...change };
  }

  #hear(message: ServerMessage): void {
    this.#received += 1;
    this.#unanswered = 0;
    this.#lastError = message.type === "error" ? message.message : undefined;
    switch (message.type) {
      case "welcome":
        this.#resume = message.resume;
        this.#update({ link: "open", player: message.player });
        this.#ping();
        break;
      case "status":
        this.#update({ status: message });
        break;
      case "state":
        this.#options.onFrame(message);
        // A hidden tab's timers may fire only once a minute, but its messages arrive on time.
        if (performance.now() - this.#pingedAtMs > 2 * PING_SECONDS * 1000) this.#ping();
        break;
      case "pong":
        if (message.id !== undefined) this.#update({ rttMs: performance.now() - message.id });
        break;
      case "error":
        // A fault is shown from the status that follows it.
        if (this.state.value.link === "open" && message.code !== "game-fault")
          this.#options.onRefusal(message.message);
    }
  }

  #ping(): void {
    if (this.state.value.link !== "open") return;
    this.#pingedAtMs = performance.now();
    if (this.#unanswered++ >= MAX_UNANSWERED) this.#socket.reconnect(GONE_QUIET);
    else this.send({ type: "ping", id: this.#pingedAtMs, received: this.#received });
  }

  #closed(code: number, reason: string): void {
    if (code === CLOSE_CODES.seatGone) {
      this.#resume = null;
      if (this.state.value.player)
        this.#options.onRefusal("You were away too long, so you join as a new player");
    }
    const final = FINAL_LINKS.find((link) => CLOSE_CODES[link] === code);
    if (final) this.leave();
    this.#update({ link: final ?? "reconnecting", refusal: this.#lastError ?? reason, rttMs: undefined });
  }
}
