import { TickreelError } from "../room/errors.ts";
import type { ServerMessage } from "../room/protocol/socket.ts";
import {
  MAX_ERROR_LENGTH,
  MAX_REPORT_LENGTH,
  MAX_STACK_LENGTH,
  MAX_VIEW_ERRORS,
} from "../room/protocol/socket-constants.ts";
import type { Connection } from "./connection.ts";

const CONFIRM_TIMEOUT_MS = 10_000;

/** A tick of a session. */
export interface Moment {
  session: string;
  tick: number;
}

/** An error of a view or of other drawing code, as data. */
export interface ClientError {
  message: string;
  stack: string;
  /** It is about predicted code, and the view goes on. */
  prediction?: true;
}

export function toClientError(thrown: unknown): ClientError {
  const message = String(thrown);
  const stack = thrown instanceof Error ? (thrown.stack ?? "") : "";
  // V8 starts a stack with the message, and a long one would crowd out the calls.
  return { message, stack: stack.startsWith(message) ? stack.slice(message.length + 1) : stack };
}

/** What a client tells the game's maker: a player's reports, and the errors of its drawing code. */
export class Reports {
  readonly #connection: Connection;
  /** Settles each report that the room has yet to answer, by its id. */
  readonly #pending = new Map<number, (error?: Error) => void>();
  #nextId = 1;
  #errors = { session: "", messages: new Set<string>() };

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.on("state", () => {
      const lost = new TickreelError(
        "unavailable",
        "the connection dropped before the room confirmed the report",
      );
      for (const settle of this.#pending.values()) settle(lost);
    });
  }

  /** Resolves once the room has stored the report. */
  async report(text: string, moment: Moment): Promise<void> {
    if (text.length > MAX_REPORT_LENGTH) {
      const message = `the report has ${text.length} characters, but the limit is ${MAX_REPORT_LENGTH}`;
      throw new TickreelError("too-large", message);
    }
    const id = this.#nextId++;
    if (!this.#connection.send({ type: "report", text, id, ...moment })) {
      throw new TickreelError("unavailable", "there is no connection, so the report was not sent");
    }
    const late = new TickreelError(
      "unavailable",
      "the room did not confirm the report; the connection has stalled",
    );
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => settle(late), CONFIRM_TIMEOUT_MS);
      const settle = (error?: Error): void => {
        clearTimeout(timer);
        this.#pending.delete(id);
        if (error) reject(error);
        else resolve();
      };
      this.#pending.set(id, settle);
    });
  }

  /** Takes the room's answer to a report. */
  settle(answer: Extract<ServerMessage, { type: "reported" | "error" }>): void {
    const settle = this.#pending.get(answer.id ?? 0);
    if (answer.type === "reported") settle?.();
    else settle?.(new TickreelError(answer.code === "refused" ? "conflict" : answer.code, answer.message));
  }

  /** Sends an error, unless this session has had it or has had too many. A broken `draw` throws every frame. */
  reportError({ message, stack, prediction }: ClientError, moment: Moment): void {
    if (this.#errors.session !== moment.session)
      this.#errors = { session: moment.session, messages: new Set() };
    const { messages } = this.#errors;
    const error = { message: message.slice(0, MAX_ERROR_LENGTH), stack: stack.slice(0, MAX_STACK_LENGTH) };
    if (messages.has(error.message) || messages.size >= MAX_VIEW_ERRORS) return;
    if (this.#connection.send({ type: "view-error", ...error, prediction, ...moment }))
      messages.add(error.message);
  }
}
