import { z } from "zod";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { joinLines, oneLine } from "../../room/one-line.ts";

/** How much of the faulty line is quoted on each side of the fault. */
const CONTEXT = 50;

/** What DuckDB throws under `errors_as_json`. */
const failureSchema = z.object({
  exception_type: z.string(),
  exception_message: z.string(),
  position: z.coerce.number().optional(),
});

/** A refusal that points at a place in the query, which `before` leads up to. */
export function errorAt(query: string, before: string, reason: string): TickreelError {
  const lines = before.split("\n");
  const [left, [right = ""]] = [[...(lines.at(-1) ?? "")], query.slice(before.length).split(/\r?\n/)];
  const show = (characters: string[]): string => oneLine(characters.join("").replaceAll("\t", " "));
  const lead = show(left.slice(-CONTEXT));
  const advice = /^[‘’“”]/.test(right) ? " (SQL needs straight quotes, and these are curly)" : "";
  return new TickreelError(
    "invalid-request",
    joinLines([
      `line ${lines.length}, column ${left.length + 1} of the query: ${reason}${advice}`,
      `  ${lead}${show([...right].slice(0, CONTEXT))}`,
      `  ${" ".repeat([...lead].length)}^`,
    ]),
  );
}

/** The start of a query, up to an offset into its UTF-8. */
export function upToByte(query: string, offset: number): string {
  return new TextDecoder().decode(new TextEncoder().encode(query).subarray(0, offset));
}

function readFailure(message: string): z.infer<typeof failureSchema> | undefined {
  try {
    return failureSchema.parse(JSON.parse(message.slice(message.indexOf("{"))));
  } catch {
    return undefined;
  }
}

/** What DuckDB threw at a query, as an error that says where. */
export function queryError(thrown: unknown, query: string): TickreelError {
  if (thrown instanceof TickreelError) return thrown;
  const message = messageOf(thrown);
  const failure = readFailure(message);
  if (!failure) return new TickreelError("invalid-request", oneLine(message));
  const { exception_type: type, exception_message: text, position } = failure;
  if (type === "Out of Memory") return new TickreelError("too-large", OUT_OF_MEMORY);
  if (type === "Permission") return new TickreelError("forbidden", READS_ONLY_TABLES);
  // It may quote a player's text.
  const reason = oneLine(text.trim().replace(/\s*\n\s*/g, " "));
  if (position === undefined) return new TickreelError("invalid-request", reason);
  // The browser's parser, whose messages start so, counts characters. Everything else counts bytes.
  const before = message.startsWith("Parser Error")
    ? [...query].slice(0, position).join("")
    : upToByte(query, position);
  return errorAt(query, before, reason);
}

export const READS_ONLY_TABLES = "a query may read the sessions' tables, and no file or address";

export const OUT_OF_MEMORY = "the query was stopped, since it needs too much memory; filter or group earlier";

/** The error of a query that was stopped at its time limit. */
export function tooSlow(seconds: number, advice: string): TickreelError {
  return new TickreelError("too-large", `the query was stopped at its time limit of ${seconds} s; ${advice}`);
}
