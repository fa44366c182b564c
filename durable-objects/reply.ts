import { type ErrorCode, TickreelError } from "../room/errors.ts";

/** The answer of a Durable Object's method. A thrown error would cross without its class, and be logged as a crash. */
export type Reply<T> = { value: T } | { error: { code: ErrorCode; message: string } };

export async function toReply<T>(task: () => T | Promise<T>): Promise<Reply<T>> {
  try {
    return { value: await task() };
  } catch (error) {
    if (!(error instanceof TickreelError)) throw error;
    return { error: { code: error.code, message: error.message } };
  }
}

export async function fromReply<T>(pending: Promise<Reply<T>>): Promise<T> {
  const reply = await pending;
  if ("error" in reply) throw new TickreelError(reply.error.code, reply.error.message);
  return reply.value;
}
