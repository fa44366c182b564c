import { z } from "zod";
import { type Failure, tickSchema } from "../abi/entry.ts";
import { numeric } from "./query.ts";

/** How long `GET /games/:game/bugs` waits for replays that are under way. */
export const BUG_WAIT_SECONDS = { usual: 5, most: 25 };

/** In the order of the list. */
export const BUG_STATUSES = ["regressed", "open", "unproven", "fixed"] as const;

const bugSchema = z.object({
  id: z.string(),
  game: z.string(),
  kind: z.enum(["fault", "invariant", "view-error", "report"]),
  /** A report's and a view's are a player's own text. */
  title: z.string(),
  status: z.enum(BUG_STATUSES),
  /** How many had it, those that have since been swept among them. */
  sessions: z.int(),
  /** The builds of the earliest and the latest of those sessions. */
  firstBuild: z.string(),
  lastBuild: z.string(),
  /** Null when none of its sessions is stored any more. */
  example: z.object({ session: z.string(), tick: tickSchema }).nullable(),
  /** The system, the hook or the invariant. */
  system: z.string().nullable(),
  file: z.string().nullable(),
  line: z.int().nullable(),
  /** When its latest session began, in milliseconds since 1970. */
  lastSeenAt: z.number(),
  /** The build on which it was last found to be fixed. */
  fixedBuild: z.string().nullable(),
  /** Why it is `unproven`. The tick is where play left the example. */
  unproven: z.object({ reason: z.string(), tick: tickSchema.nullable() }).nullable(),
  /** For a report, the id of the bug that happened just before it, whose status it shares. */
  cause: z.string().nullable(),
});

/** Failures that happen in one place, or a player's report. */
export type Bug = z.infer<typeof bugSchema>;

export const bugListSchema = z.object({
  bugs: z.array(bugSchema),
  /** Examples are still being replayed, so statuses may yet change. */
  pending: z.boolean(),
});

/** `GET /games/:game/bugs`, and `GET /bugs` for every game. */
export type BugList = z.infer<typeof bugListSchema>;

export const bugQuerySchema = z.object({
  wait: numeric(z.number().min(0).max(BUG_WAIT_SECONDS.most)).default(BUG_WAIT_SECONDS.usual),
});

export const webhookUrlSchema = z
  .url({ protocol: /^https?$/, error: "expected an address that starts with http:// or https://" })
  .max(2000);

/** The body of `PUT /games/:game/webhook`, and its answer. Null turns it off. */
export const webhookSchema = z.object({ url: webhookUrlSchema.nullable() });

/** What a webhook is sent. */
export interface BugNews {
  event: "new" | "regressed";
  game: string;
  bug: Bug;
  /** One sentence with nothing of a player's in it, for a chat service to show. */
  text: string;
}

/** Whether a replay can meet a bug of this kind, and so prove it fixed. The others are a player's own claim. */
export function isFailure(kind: Bug["kind"]): kind is Failure["kind"] {
  return kind === "fault" || kind === "invariant";
}

/** Where a bug happens, as `game.ts:32`, if that is known. */
export function placeOf({ file, line }: Pick<Bug, "file" | "line">): string | undefined {
  return file === null ? undefined : `${file}${line === null ? "" : `:${line}`}`;
}
