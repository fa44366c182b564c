import { z } from "zod";
import type { ErrorCode } from "../errors.ts";

/** The body of every answer that is not a success. */
export const errorAnswerSchema = z.object({
  error: z.object({
    // A newer platform may know more codes than this client.
    code: z.custom<ErrorCode>((code) => typeof code === "string"),
    message: z.string(),
  }),
});

export type ErrorAnswer = z.infer<typeof errorAnswerSchema>;
