import type { z } from "zod";
import type { EncodedFrame, Encoding } from "../../room/abi/frame.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { KB, MB } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import {
  CLOSE_CODES,
  clientMessageSchema,
  errorForPlayers,
  MAX_MESSAGE_BYTES,
  type RoomStatus,
  type ServerMessage,
} from "../../room/protocol/socket.ts";
import type { Attachment, Socket } from "../host.ts";
import {
  MAX_BYTES_PER_SECOND,
  MAX_BYTES_TO_THE_SILENT,
  MAX_MESSAGES_PER_SECOND,
  MAX_UNREAD_BYTES,
} from "../limits.ts";
import { TokenBucket } from "../token-bucket.ts";

type Parsed = z.output<typeof clientMessageSchema>;

/** A client's message, parsed, and its size. */
export type Received = Parsed & { bytes: number };

/** Charged for each message that is sent, so that small ones cannot pile up without bound. */
const MESSAGE_OVERHEAD = 32;

function parseMessage(data: string | ArrayBuffer): Parsed {
  if (typeof data !== "string") {
    throw new TickreelError("invalid-request", "the message is binary; send JSON as text");
  }
  // A character takes one to three bytes, so most messages need no encoding to be measured.
  const near = data.length * 3 > MAX_MESSAGE_BYTES;
  if (
    near &&
    (data.length > MAX_MESSAGE_BYTES || new TextEncoder().encode(data).length > MAX_MESSAGE_BYTES)
  ) {
    throw new TickreelError("too-large", `the message is over the limit of ${MAX_MESSAGE_BYTES / KB} KB`);
  }
  let json: unknown;
  try {
    json = JSON.parse(data);
  } catch (cause) {
    throw new TickreelError("invalid-request", `the message is not valid JSON: ${messageOf(cause)}`, {
      cause,
    });
  }
  return parseAs(clientMessageSchema, json, "invalid-request", "the message");
}

/**
 * One client's socket: its rate limits, its backpressure, the encoding of its messages, and what it has been sent.
 * A new one can be made from the socket and its attachment alone.
 */
export class Connection {
  readonly socket: Socket;
  readonly player: string;
  readonly encoding: Encoding;
  readonly #messages = new TokenBucket(MAX_MESSAGES_PER_SECOND, 2 * MAX_MESSAGES_PER_SECOND);
  readonly #bytes = new TokenBucket(MAX_BYTES_PER_SECOND, 2 * MAX_BYTES_PER_SECOND);
  readonly #excess = new TokenBucket(MAX_MESSAGES_PER_SECOND, 4 * MAX_MESSAGES_PER_SECOND);
  readonly #warnings = new TokenBucket(1, 1);
  /** The runtime does not say how much a socket has buffered, so we keep the sizes of what may be unread. */
  readonly #unread: number[] = [];
  #unreadBytes = 0;
  #sent = 0;
  /** Whether the client's pings say how many messages it has received. */
  #counts = false;
  #heardAt: number;
  #closed = false;
  /** The session whose world the client holds, so that its next frame need not be whole. */
  #frameSession: string | undefined;
  #statusKey: string | undefined;
  /** The session whose fatal fault it was told of. */
  #faultSession: string | undefined;

  /** `session` is the one whose world the client already holds. */
  constructor(socket: Socket, { player, encoding = "json" }: Attachment, now: number, session?: string) {
    this.socket = socket;
    this.player = player;
    this.encoding = encoding;
    this.#heardAt = now;
    this.#frameSession = session;
  }

  get heardAt(): number {
    return this.#heardAt;
  }

  /** Counts silence from now, since the pings of a sleeping room's sockets did not reach it. */
  resetSilence(now: number): void {
    this.#heardAt = now;
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Whether the client has so much left to read that it is sent no frames. */
  get behind(): boolean {
    return this.#unreadBytes > this.#maxUnreadBytes;
  }

  get #maxUnreadBytes(): number {
    return this.#counts ? MAX_UNREAD_BYTES : MAX_BYTES_TO_THE_SILENT;
  }

  /** Parses a message, unless it is dropped as part of a flood. Throws what the client is to be told. */
  read(data: string | ArrayBuffer, now: number): Received | undefined {
    this.#heardAt = now;
    const size = Math.min(typeof data === "string" ? data.length : data.byteLength, MAX_MESSAGE_BYTES);
    if (!this.#messages.spend(1, now) || !this.#bytes.spend(size, now)) {
      this.#slowDown(size, now);
      return undefined;
    }
    const message = parseMessage(data);
    const received = message.type === "ping" ? message.received : undefined;
    this.#counts ||= received !== undefined;
    // A client that never counts is taken to read for as long as it speaks.
    if (received !== undefined || !this.#counts) this.#markRead(received ?? this.#sent);
    return { ...message, bytes: size };
  }

  send(message: ServerMessage): void {
    this.#transmit(stringifyExact(message));
  }

  /** Whether the next frame of this session must be whole. */
  needsWholeFrame(session: string): boolean {
    return this.#frameSession !== session;
  }

  /** Notes that the client misses a frame, so that its next one is whole. */
  skipFrame(): void {
    this.#frameSession = undefined;
  }

  sendFrame(session: string, frame: EncodedFrame): void {
    this.#transmit(frame);
    this.#frameSession = session;
    if (this.behind && !this.#counts) {
      const message = `${MAX_BYTES_TO_THE_SILENT / MB} MB were sent with no word from this socket; state stops until it pings`;
      this.send({ type: "error", code: "too-many", message });
    }
  }

  /** Sends the status, unless the last one sent had the same `key`. */
  sendStatus(status: RoomStatus, key: string): void {
    if (status.failure && this.#faultSession !== status.session) {
      this.#faultSession = status.session;
      // For a client that reads no status.
      const message = `a fault ended the session at tick ${status.failure.tick}`;
      this.send({ type: "error", code: "game-fault", message });
    }
    if (this.#statusKey !== key) this.send({ type: "status", ...status });
    this.#statusKey = key;
  }

  /** Tells the client why its message was refused. `id` is the message's own, if it had one. */
  sendError(error: unknown, id?: number): void {
    this.send({ ...errorForPlayers(error), ...(id !== undefined && { id }) });
  }

  close(code: number, reason: string): void {
    if (!this.#closed) this.socket.close(code, reason);
    this.#closed = true;
  }

  #transmit(data: EncodedFrame): void {
    // Frames stop well before this, which leaves room to tell a slow client how the game ended.
    if (this.closed || this.#unreadBytes > this.#maxUnreadBytes + MAX_UNREAD_BYTES) return;
    this.#sent += 1;
    this.#unread.push(data.length + MESSAGE_OVERHEAD);
    this.#unreadBytes += data.length + MESSAGE_OVERHEAD;
    this.socket.send(data);
  }

  #markRead(received: number): void {
    // The client also counts what it got before a hibernation, and the runtime's own pongs.
    this.#sent = Math.max(this.#sent, received);
    const newlyRead = received - (this.#sent - this.#unread.length);
    for (const size of this.#unread.splice(0, newlyRead)) this.#unreadBytes -= size;
  }

  #slowDown(size: number, now: number): void {
    if (this.#warnings.spend(1, now)) {
      const limit = `${MAX_MESSAGES_PER_SECOND} messages or ${MAX_BYTES_PER_SECOND / KB} KB a second`;
      this.send({
        type: "error",
        code: "too-many",
        message: `messages past ${limit} are dropped; slow down`,
      });
    }
    if (!this.#excess.spend(Math.ceil(size / KB), now)) this.close(CLOSE_CODES.flooded, "too many messages");
  }
}
