import type { ErrorCode } from "../errors.ts";

/** The body of every answer that is not a success. */
export interface ErrorAnswer {
  error: { code: ErrorCode; message: string };
}

/** Whether JSON has that shape. Any code passes, since a newer platform may know more than this client. */
export function isErrorAnswer(json: unknown): json is ErrorAnswer {
  const { code, message } = Object(Object(json).error);
  return typeof code === "string" && typeof message === "string";
}
