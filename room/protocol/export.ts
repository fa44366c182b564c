import { z } from "zod";
import { tickSchema } from "../abi/entry.ts";
import { numeric } from "./query.ts";
import type { Report } from "./table-report.ts";

/** The query of a table's route. `GET /sessions/:id/export` takes it too, with `?table=`. */
export const tableQuerySchema = z
  .object({
    from: numeric(tickSchema).optional(),
    to: numeric(tickSchema).optional(),
    rev: numeric(z.int().nonnegative()).optional(),
  })
  .refine(({ from = 0, to = from }) => from <= to, "`from` is after `to`");

/** `GET /sessions/:id/export`, and the 202 of a table's route. */
export interface ExportStatus {
  /** "stale" has a file, but the session has grown since. */
  state: "none" | "queued" | "building" | "ready" | "stale" | "failed";
  /** From 0 to 1. */
  progress: number;
  /** The newest file's revision, size and report. */
  rev: number | null;
  bytes: number | null;
  report: Report | null;
  error: { code: string; message: string } | null;
}
