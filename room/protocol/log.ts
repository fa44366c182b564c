import { z } from "zod";
import { SEVERITIES } from "../abi/constants.ts";
import { type Entry, entrySchema } from "../abi/entry.ts";
import { numeric } from "./query.ts";

export const logQuerySchema = z.object({
  /** In seconds of play. */
  since: numeric(z.number().nonnegative()).optional(),
  kind: z.string().optional(),
  /** At least this severe. */
  severity: z.string().toLowerCase().pipe(z.enum(SEVERITIES)).optional(),
  tail: numeric(z.int().nonnegative()).optional(),
  /** Skips this many entries, dropped ones included. To follow a log, pass the last answer's `dropped + total`. */
  after: numeric(z.int().nonnegative()).optional(),
});

/** The query of `GET /sessions/:id/log`. */
export type LogQuery = z.output<typeof logQuerySchema>;

const logRowSchema = entrySchema.omit({ by: true, broadcast: true }).extend({ t: z.number() });

/** An entry as `events.parquet` has it. */
export type LogRow = z.infer<typeof logRowSchema>;

export const logAnswerSchema = z.object({
  entries: z.array(logRowSchema),
  /** The entries that the log holds, whatever the filters. */
  total: z.int(),
  /** The earlier entries that a live room no longer holds. */
  dropped: z.int(),
  /** Every kind in the log, sorted. */
  kinds: z.array(z.string()),
});

export type LogAnswer = z.infer<typeof logAnswerSchema>;

/** A log, in as many parts as is convenient. */
export interface LogSource {
  parts: Iterable<Entry[]> | AsyncIterable<Entry[]>;
  tickRate: number;
  dropped: number;
}

/** Yields the matching rows part by part, so that a long log is never held whole, and returns the counts. */
export async function* scanLog(
  { parts, tickRate, dropped }: LogSource,
  { since = 0, kind, severity = "debug", tail, after = 0 }: LogQuery,
): AsyncGenerator<LogRow[], Omit<LogAnswer, "entries">> {
  const admitted = SEVERITIES.slice(SEVERITIES.indexOf(severity));
  const kinds = new Set<string>();
  let total = 0;
  let rows: LogRow[] = [];
  for await (const part of parts) {
    for (const { by: _by, broadcast: _broadcast, tick, ...entry } of part) {
      kinds.add(entry.kind);
      total += 1;
      const t = tick / tickRate;
      const isNew = dropped + total > after && t >= since;
      if (isNew && admitted.includes(entry.severity) && (kind ?? entry.kind) === entry.kind) {
        rows.push({ tick, t, ...entry });
      }
    }
    if (tail === undefined) yield rows.splice(0);
    else if (rows.length > 2 * tail) rows = rows.slice(rows.length - tail);
  }
  yield rows.slice(Math.max(0, rows.length - (tail ?? 0)));
  return { total, dropped, kinds: [...kinds].sort() };
}

/** The answer of `GET /sessions/:id/log`, from any log. */
export async function filterLog(source: LogSource, query: LogQuery): Promise<LogAnswer> {
  const scan = scanLog(source, query);
  const parts: LogRow[][] = [];
  for (;;) {
    const step = await scan.next();
    if (step.done) return { entries: parts.flat(), ...step.value };
    parts.push(step.value);
  }
}
