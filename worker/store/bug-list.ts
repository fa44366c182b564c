import { and, between, eq, gt, isNull } from "drizzle-orm";
import { BUG_STATUSES, type Bug, isFailure } from "../../room/protocol/bug.ts";
import type { Env } from "../env.ts";
import { onExample } from "./bug-examples.ts";
import { database } from "./database.ts";
import { bugs, jobs, sessions, sightings } from "./schema.ts";

type BugRow = typeof bugs.$inferSelect;

function titleOf({ kind, system, message }: BugRow): string {
  return isFailure(kind) ? `${system}: ${message}` : message;
}

/** What needs looking at first: by status, with failures before what players sent, then the most widespread and the latest. */
function byUrgency(a: Bug, b: Bug): number {
  return (
    BUG_STATUSES.indexOf(a.status) - BUG_STATUSES.indexOf(b.status) ||
    Number(isFailure(b.kind)) - Number(isFailure(a.kind)) ||
    b.sessions - a.sessions ||
    b.lastSeenAt - a.lastSeenAt ||
    a.id.localeCompare(b.id)
  );
}

/** The bugs of one game, or of all. */
export async function listBugs(env: Env, game?: string): Promise<Bug[]> {
  const rows = await database(env)
    .select({ row: bugs, session: sessions.id, tick: sightings.tick })
    .from(bugs)
    .leftJoin(sightings, onExample)
    .leftJoin(sessions, eq(sessions.arrival, sightings.session))
    .where(and(gt(bugs.sessions, 0), game === undefined ? undefined : eq(bugs.game, game)));
  const byId = new Map(rows.map(({ row }) => [row.id, row]));
  return rows
    .map(({ row, session, tick }): Bug => {
      const cause = byId.get(row.cause ?? "");
      const { status, fixedBuild, unproven } = cause ?? row;
      const { id, game, kind, sessions, firstBuild, lastBuild, file, line, lastSeenAt } = row;
      return {
        ...{ id, game, kind, title: titleOf(row), status, sessions, firstBuild, lastBuild },
        example: session === null || tick === null ? null : { session, tick },
        ...{ system: row.system || null, file, line, lastSeenAt, fixedBuild },
        unproven: status === "unproven" ? unproven : null,
        cause: cause?.id ?? null,
      };
    })
    .sort(byUrgency);
}

/** Whether sessions from before the bug list have yet to be read into it. */
export async function hasUnfiledSessions(env: Env): Promise<boolean> {
  const isFiling = and(between(jobs.id, "file-bugs:", "file-bugs;"), isNull(jobs.error));
  return (
    (await database(env).select({ id: jobs.id }).from(jobs).where(isFiling).limit(1).get()) !== undefined
  );
}

/** Takes a bug off the list, and says whether it was there. It comes back as a new one if it happens again. */
export async function deleteBug(env: Env, id: string): Promise<boolean> {
  const deleted = await database(env).delete(bugs).where(eq(bugs.id, id)).returning({ id: bugs.id });
  return deleted.length > 0;
}
