import type { z } from "zod";
import { type ErrorCode, TickreelError } from "./errors.ts";

/** `value` as the schema reads it, or an error that names the first thing wrong with `what`. */
export function parseAs<S extends z.ZodType>(
  schema: S,
  value: unknown,
  code: ErrorCode,
  what: string,
): z.output<S> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = issue?.path.length ? ` at ${issue.path.join(".")}` : "";
  throw new TickreelError(code, `${what} is malformed${place}: ${issue?.message}`);
}

/** Refuses a later version of a format, such as "tickreel-segment/9", before its contents can look malformed. */
export function refuseNewerFormat(found: unknown, known: string): void {
  const [family, version] = known.split("/");
  if (typeof found !== "string" || !found.startsWith(`${family}/`)) return;
  if (Number(found.split("/")[1]) > Number(version)) {
    throw new TickreelError(
      "unsupported-format",
      `the format is ${found}, but this version reads up to ${known}; upgrade Tickreel`,
    );
  }
}
