import { type ErrorCode, TickreelError } from "./errors.ts";

/** A result or an error, as plain data. A thrown error would cross RPC or a port without its class and `code`. */
export type Reply<T> = { value: T } | { error: { code: ErrorCode; message: string } };

/** The reply that carries this error. */
export function errorReply({ code, message }: TickreelError): Reply<never> {
  return { error: { code, message } };
}

/** Runs a task, and gives its result or its `TickreelError`. Any other error is a crash, and is thrown on. */
export async function toReply<T>(task: () => T | Promise<T>): Promise<Reply<T>> {
  try {
    return { value: await task() };
  } catch (error) {
    if (!(error instanceof TickreelError)) throw error;
    return errorReply(error);
  }
}

/** Gives a reply's value, or throws its error. */
export async function fromReply<T>(pending: Reply<T> | Promise<Reply<T>>): Promise<T> {
  const reply = await pending;
  if ("error" in reply) throw new TickreelError(reply.error.code, reply.error.message);
  return reply.value;
}
