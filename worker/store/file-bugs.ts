/* Adds what a session's segments or its replay have found to the bug list. */

import { and, eq, inArray, notExists, type SQL, sql } from "drizzle-orm";
import { hashText } from "../../room/hash.ts";
import { randomName } from "../../room/names.ts";
import type { Bug } from "../../room/protocol/bug.ts";
import type { Finding } from "../../room/protocol/segment-facts.ts";
import { findSameBug, isSameBug, type Symptom } from "../../room/replay/same-bug.ts";
import type { Env } from "../env.ts";
import { type DueExample, keptBugs, markTried } from "./bug-examples.ts";
import { type Database, database, runBatch, type Statement } from "./database.ts";
import { currentBuildOf, publicationOf } from "./publications.ts";
import { bugs, sightings } from "./schema.ts";
import { arrivalOf, type SessionRow } from "./sessions.ts";
import { newsForWebhook } from "./webhooks.ts";

/** Of each kind, in a game. Each has its own limit, so that what anyone can send pushes out no failure. */
const MAX_BUGS: Record<Bug["kind"], number> = { fault: 500, invariant: 500, "view-error": 100, report: 200 };
/** Of each kind, from one batch. Each takes up to five of an invocation's 1,000 queries. */
const MAX_FINDINGS = 20;
/** One is lost each time that another request adds a different bug to the same system first. */
const ATTEMPTS = 10;
const ID_LENGTH = 12;

/** The session that findings are of. Its row may be made in the same transaction. */
type FiledSession = Pick<SessionRow, "id" | "game" | "generation"> & {
  header: { build: string; startedAt: number };
};

interface FilingOptions {
  /** The build whose play had the findings, if not the recorded one. */
  build?: string;
  /** That build is known to be older than the current one, though it may have no publication. */
  isEarlier?: boolean;
}

/** The first of each bug among findings of one build. */
export function distinctFindings(findings: Finding[]): Finding[] {
  const kept: Finding[] = [];
  const onOneBuild = (finding: Finding): Symptom => ({ ...finding, build: "the same" });
  for (const finding of findings) {
    const others = kept.filter(({ kind }) => kind === finding.kind);
    if (others.length >= MAX_FINDINGS) continue;
    const isRepeat = (other: Finding): boolean => isSameBug(onOneBuild(other), onOneBuild(finding));
    if (finding.kind === "report" || !others.some(isRepeat)) kept.push(finding);
  }
  return kept;
}

/** Drops the bugs of a kind that are over its limit: those filed longest ago, but none whose example is kept. */
function trimBugs(db: Database, game: string, kind: Bug["kind"]): Statement {
  const excess = sql`(select id from bugs where game = ${game} and kind = ${kind}
    order by id in (select id from ${keptBugs(game)}) desc, filedAt desc, rowid desc limit -1 offset ${MAX_BUGS[kind]})`;
  return db.delete(bugs).where(inArray(bugs.id, excess));
}

function newBug({ game, header }: FiledSession, { kind, system, message, file, line }: Finding) {
  const { build, startedAt } = header;
  return {
    ...{ game, kind, system, message, file, line },
    ...{ firstBuild: build, firstSeenAt: startedAt, lastBuild: build, lastSeenAt: startedAt },
    filedAt: Date.now(),
  };
}

/** The id of the bug that a failure or a view's error is. A new one is added at once, but is not listed yet. */
async function bugIdOf(
  env: Env,
  session: FiledSession,
  finding: Finding,
  build = session.header.build,
): Promise<string> {
  const db = database(env);
  const { game } = session;
  const { kind, system } = finding;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const known = await db
      .select()
      .from(bugs)
      .where(and(eq(bugs.game, game), eq(bugs.kind, kind), eq(bugs.system, system)))
      .orderBy(bugs.ordinal);
    const same = findSameBug(
      known.map((bug) => ({ ...bug, build: bug.lastBuild })),
      { ...finding, build },
    );
    if (same) return same.id;
    const ordinal = (known.at(-1)?.ordinal ?? 0) + 1;
    const [[added]] = await db.batch([
      db
        .insert(bugs)
        .values({ ...newBug(session, finding), id: randomName(), ordinal })
        .onConflictDoNothing()
        .returning({ id: bugs.id }),
      trimBugs(db, game, kind),
    ]);
    if (added) return added.id;
  }
  throw new Error(`other requests kept adding bugs to ${game}`);
}

/** What a session's first occurrence of a bug changes in the bug's row. */
function countSession(session: FiledSession, { message, file, line }: Finding, failedOn: string) {
  const { game, generation, header } = session;
  const ifLatest = (value: unknown, column: SQL): SQL =>
    sql`iif(lastSeenAt <= ${header.startedAt}, ${value}, ${column})`;
  const regresses = sql`${publicationOf(game, failedOn)} >= fixedSince`;
  const reopens = sql`status = 'unproven' and ${currentBuildOf(game)} = ${failedOn}`;
  return {
    // A session that was deleted and is imported again was counted the first time.
    sessions:
      generation === 0
        ? sql`sessions + 1`
        : sql`max(sessions, 1 + (select count(*) from sightings where bug = bugs.id))`,
    firstBuild: sql`iif(firstSeenAt > ${header.startedAt}, ${header.build}, firstBuild)`,
    firstSeenAt: sql`min(firstSeenAt, ${header.startedAt})`,
    lastBuild: ifLatest(header.build, sql`lastBuild`),
    lastSeenAt: sql`max(lastSeenAt, ${header.startedAt})`,
    message: ifLatest(message, sql`message`),
    file: ifLatest(file, sql`file`),
    line: ifLatest(line, sql`line`),
    filedAt: Date.now(),
    status: sql`case when ${regresses} then 'regressed' when ${reopens} then 'open' else status end`,
    news: newsForWebhook(
      sql`case when sessions = 0 then 'new' when ${regresses} and status != 'regressed' then 'regressed' end`,
    ),
  };
}

/** The statements that note that a session has a bug. They may be run again, and then change nothing. */
function addSighting(
  db: Database,
  session: FiledSession,
  { bug, finding }: { bug: string; finding: Finding },
  { build = session.header.build, isEarlier = false }: FilingOptions = {},
): Statement[] {
  const { game } = session;
  const { kind, tick, file, message } = finding;
  const arrival = arrivalOf(session.id);
  const publication = publicationOf(game, build);
  // A build that was never published may be newer than the current one, so its bugs wait for the next.
  const fallback = isEarlier ? sql`0` : publicationOf(game, currentBuildOf(game));
  // A report is looked into on the build that recorded it, too.
  const tried = kind === "report" ? sql`'', 0` : sql`${build}, coalesce(${publication}, ${fallback}, 0)`;
  const earlier = db
    .select({ bug: sightings.bug })
    .from(sightings)
    .where(and(eq(sightings.session, arrival), eq(sightings.bug, bug)));
  return [
    db
      .update(bugs)
      .set(countSession(session, finding, build))
      .where(and(eq(bugs.id, bug), notExists(earlier), sql`${arrival} is not null`)),
    db
      .insert(sightings)
      .select(
        sql`select bugs.id, arrival, ${tick}, ${build}, ${JSON.stringify({ tick, file, message })},
          coalesce(${publication}, 0), ${tried} from bugs, sessions where bugs.id = ${bug} and sessions.id = ${session.id}`,
      )
      .onConflictDoUpdate({
        target: [sightings.session, sightings.bug],
        // Segments come in any order.
        set: { tick, failure: sql`iif(build = excluded.build, excluded.failure, failure)` },
        setWhere: sql`excluded.tick < tick`,
      }),
  ];
}

function addReport(db: Database, session: FiledSession, finding: Finding): Statement[] {
  const { tick, player, message } = finding;
  const id = hashText(JSON.stringify([session.id, tick, player, message])).slice(0, ID_LENGTH);
  return [
    db
      .insert(bugs)
      .values({ ...newBug(session, finding), id, reportedIn: arrivalOf(session.id) })
      .onConflictDoNothing(),
    ...addSighting(db, session, { bug: id, finding }),
  ];
}

/** The statements that file a session's findings, for the transaction that stores the segments that have them. */
export async function fileFindings(
  env: Env,
  session: FiledSession,
  findings: Finding[],
  options?: FilingOptions,
): Promise<Statement[]> {
  const db = database(env);
  const statements: Statement[] = [];
  for (const finding of distinctFindings(findings)) {
    if (finding.kind === "report") statements.push(...addReport(db, session, finding));
    else {
      const bug = await bugIdOf(env, session, finding);
      statements.push(...addSighting(db, session, { bug, finding }, options));
    }
  }
  if (findings.some(({ kind }) => kind === "report")) statements.push(trimBugs(db, session.game, "report"));
  return statements;
}

/** The failure behind a report. */
export interface ReportCause {
  session: FiledSession;
  finding: Finding;
  /** The build whose play has it. */
  build: string;
}

/** Notes that a report was looked into on the current build. Its failure, if one was found, is filed as its cause. */
export async function recordExplanation(env: Env, report: DueExample, found?: ReportCause): Promise<void> {
  const db = database(env);
  if (!found) return runBatch(env, [markTried(db, report)]);
  const { session, finding, build } = found;
  const bug = await bugIdOf(env, session, finding, build);
  await runBatch(env, [
    ...addSighting(db, session, { bug, finding }, { build, isEarlier: true }),
    db.update(bugs).set({ cause: bug }).where(eq(bugs.id, report.bug.id)),
    markTried(db, report),
  ]);
}
