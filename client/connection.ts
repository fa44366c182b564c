import { createNanoEvents, type Unsubscribe } from "nanoevents";
import { TickreelError } from "../room/errors.ts";
import { parseExact, toPlainJson } from "../room/exact-json.ts";
import { HttpError, sendRequest } from "../room/protocol/http.ts";
import type { ClientMessage, RoomStatus, ServerMessage, Welcome } from "../room/protocol/socket.ts";
import { CLOSE_CODES, PING_SECONDS } from "../room/protocol/socket-constants.ts";
import { FrameDecoder } from "./frame-decoder.ts";

const PING_MS = PING_SECONDS * 1000;
/** Pings that may go unanswered before a socket that looks open is given up. */
const MAX_UNANSWERED = 3;
/** How long a new socket may wait for its welcome, and a closing one for the room's answer. */
const WELCOME_TIMEOUT_MS = 15_000;
const CLOSE_TIMEOUT_MS = 2000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 2000;
/** Tries at the first socket. Once there has been a seat, there is no limit. */
const MAX_FIRST_TRIES = 3;
/** Any close code but 1000 keeps the seat. */
const KEEP_SEAT = 4999;

const FINAL_STATES = ["refused", "replaced", "ended", "flooded"] as const;

/**
 * The state of the connection to a room. After `open` and `reconnecting`, the rest are final: this client `closed`
 * it, the room `refused` a seat, another socket `replaced` it, the room `ended` and moved on, or it `flooded` the room.
 */
export type ConnectionState = "open" | "reconnecting" | "closed" | (typeof FINAL_STATES)[number];

/** The part of a WebSocket that a client uses. Browsers' and the `ws` package's both fit. */
export interface WebSocketLike {
  binaryType?: string;
  send(text: string): void;
  close(code: number): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
  addEventListener(type: "error", listener: () => void): void;
}

export interface ConnectionOptions {
  /** The socket's route, as http(s), with the resume token if there is one. */
  urlFor(resume: string | undefined): URL;
  resume: string | undefined;
  WebSocket: new (url: string) => WebSocketLike;
}

interface ConnectionEvents {
  message(message: ServerMessage): void;
  state(state: ConnectionState): void;
}

/** A message as plain JSON. Inside a `json` field the room could not tell "-0" from text, so -0 goes as 0. */
export function encode(message: unknown): string {
  return JSON.stringify(message, (_key, value) =>
    typeof value === "object" || value === 0 ? value : toPlainJson(value),
  );
}

/** Why a socket did not open. A WebSocket hides a refused upgrade's answer, so the route is asked again over HTTP. */
async function explainFailure(url: URL): Promise<TickreelError> {
  const error: unknown = await sendRequest({ url: url.href }, "GET", url.href).catch((thrown) => thrown);
  const wouldUpgrade = error instanceof HttpError && error.message.includes("is a WebSocket");
  if (error instanceof TickreelError && !wouldUpgrade) return error;
  return new TickreelError("unavailable", `${url.origin} answers, but no WebSocket to it stays open`);
}

/** A socket to a room that pings, and reconnects to its seat until it is closed for good. */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #events = createNanoEvents<ConnectionEvents>();
  readonly #pinger = setInterval(() => this.#ping(), PING_MS);
  #state: ConnectionState = "reconnecting";
  #socket: WebSocketLike | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #welcome: Welcome | undefined;
  #resume: string | undefined;
  #status: RoomStatus | undefined;
  #error: TickreelError | undefined;
  #failures = 0;
  #received = 0;
  #unanswered = 0;
  #pingedAtMs = 0;
  #rttMs: number | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#resume = options.resume;
    this.#open();
  }

  get state(): ConnectionState {
    return this.#state;
  }

  /** The latest that the room sent. */
  get welcome(): Welcome | undefined {
    return this.#welcome;
  }

  /** The token that takes the seat back, for as long as the room may hold it. */
  get resume(): string | undefined {
    return this.#resume;
  }

  /** Why the room closed the connection for good. */
  get error(): TickreelError | undefined {
    return this.#state === "open" || this.#state === "reconnecting" ? undefined : this.#error;
  }

  get rttMs(): number | undefined {
    return this.#rttMs;
  }

  on<Name extends keyof ConnectionEvents>(name: Name, listener: ConnectionEvents[Name]): Unsubscribe {
    return this.#events.on(name, listener);
  }

  /** Sends a message if the connection is open, and says whether it was. */
  send(message: ClientMessage): boolean {
    if (this.#state === "open") this.#socket?.send(encode(message));
    return this.#state === "open";
  }

  /** Closes for good. It resolves when the room has answered, or cannot. */
  async close({ keepSeat }: { keepSeat: boolean }): Promise<void> {
    const socket = this.#state === "open" ? this.#socket : undefined;
    if (this.#state !== "open" && this.#state !== "reconnecting") return;
    if (!keepSeat) this.#resume = undefined;
    this.#error = undefined;
    this.#abandonSocket(keepSeat ? KEEP_SEAT : CLOSE_CODES.left);
    this.#enter("closed");
    if (!socket) return;
    await new Promise<unknown>((resolve) => {
      this.#timer = setTimeout(resolve, CLOSE_TIMEOUT_MS);
      socket.addEventListener("close", resolve);
    });
    clearTimeout(this.#timer);
  }

  #open(): void {
    const url = this.#options.urlFor(this.#resume);
    url.searchParams.set("encoding", "binary");
    const socket = new this.#options.WebSocket(url.href.replace(/^http/, "ws"));
    const frames = new FrameDecoder();
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#received = 0;
    this.#unanswered = 0;
    this.#error = undefined;
    this.#timer = setTimeout(() => this.#onClose(KEEP_SEAT), WELCOME_TIMEOUT_MS);
    socket.addEventListener("message", ({ data }) => {
      if (socket !== this.#socket) return;
      // A room sends only the protocol's messages: frames as bytes, unless its build is too old, and the rest as text.
      this.#onMessage(
        typeof data === "string"
          ? (parseExact(data) as ServerMessage)
          : frames.decode(new Uint8Array(data as ArrayBuffer)),
      );
    });
    socket.addEventListener(
      "close",
      ({ code, reason }) => socket === this.#socket && this.#onClose(code, reason),
    );
    // Node's own WebSocket sends no `close` after a failed handshake.
    socket.addEventListener("error", () => socket === this.#socket && this.#onClose(KEEP_SEAT));
  }

  #abandonSocket(code: number): void {
    const socket = this.#socket;
    clearTimeout(this.#timer);
    this.#socket = undefined;
    this.#rttMs = undefined;
    socket?.close(code);
  }

  #enter(state: ConnectionState): void {
    if (state !== "open" && state !== "reconnecting") clearInterval(this.#pinger);
    if (state === this.#state) return;
    this.#state = state;
    this.#events.emit("state", state);
  }

  #onMessage(message: ServerMessage): void {
    // The room counts only what it sent itself.
    if (message.type !== "pong" || message.id !== undefined) this.#received += 1;
    this.#unanswered = 0;
    // A room says why just before it closes a socket.
    this.#error =
      message.type === "error" && message.code !== "refused"
        ? new TickreelError(message.code, message.message)
        : undefined;
    if (message.type === "welcome") this.#onWelcome(message);
    if (message.type === "status") this.#status = message;
    if (message.type === "pong" && message.id !== undefined) this.#rttMs = performance.now() - message.id;
    // A hidden tab's timers may fire only once a minute, but its messages arrive on time.
    if (performance.now() - this.#pingedAtMs > 2 * PING_MS) this.#ping();
    if (this.#state === "open") this.#events.emit("message", message);
  }

  #onWelcome(welcome: Welcome): void {
    clearTimeout(this.#timer);
    this.#welcome = welcome;
    this.#resume = welcome.resume || undefined;
    this.#failures = 0;
    this.#enter("open");
    this.#ping();
  }

  #ping(): void {
    if (this.#state !== "open") return;
    this.#pingedAtMs = performance.now();
    if (this.#unanswered++ >= MAX_UNANSWERED) this.#onClose(KEEP_SEAT);
    // The runtime answers this very text for a sleeping room, without waking it.
    else if (this.#status?.asleep) this.send({ type: "ping" });
    else this.send({ type: "ping", id: this.#pingedAtMs, received: this.#received });
  }

  #onClose(code: number, reason = ""): void {
    this.#abandonSocket(KEEP_SEAT);
    const isSeatGone = code === CLOSE_CODES.seatGone;
    // Asking for a new seat after the end would start a new session that nobody asked for.
    const final =
      isSeatGone && this.#status?.ended ? "ended" : FINAL_STATES.find((state) => CLOSE_CODES[state] === code);
    if (final || isSeatGone) this.#resume = undefined;
    if (final) {
      this.#error ??= new TickreelError("conflict", reason || `the room closed the socket with code ${code}`);
      this.#enter(final);
    } else if (!this.#welcome && !isSeatGone && this.#failures + 1 >= MAX_FIRST_TRIES) {
      void this.#giveUp();
    } else {
      this.#timer = setTimeout(() => this.#open(), this.#retryDelayMs());
      this.#failures += 1;
      this.#enter("reconnecting");
    }
  }

  /** None after a socket that worked. Then it grows, with jitter so that a room's players do not return at once. */
  #retryDelayMs(): number {
    if (this.#failures === 0) return 0;
    return Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** (this.#failures - 1)) * (1 - Math.random() / 2);
  }

  async #giveUp(): Promise<void> {
    this.#error ??= await explainFailure(this.#options.urlFor(this.#resume));
    this.#enter("refused");
  }
}
