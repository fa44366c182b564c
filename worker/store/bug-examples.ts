/* Each bug's example: which it is, which are kept from the sweep, and what their replays have shown. */

import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Failure } from "../../room/abi/entry.ts";
import type { Bug } from "../../room/protocol/bug.ts";
import type { Env } from "../env.ts";
import { type Database, database, runBatch, type Statement } from "./database.ts";
import { currentBuildOf } from "./publications.ts";
import { bugs, games, publications, sightings } from "./schema.ts";
import { newsForWebhook } from "./webhooks.ts";

/** For a game. */
const MAX_KEPT_EXAMPLES = 100;

/** The `arrival` of a bug's example. */
const exampleOfBug = sql.raw(`(select session from sightings as sighting where sighting.bug = bugs.id
  order by sighting.publication desc, sighting.session limit 1)`);

/** Joins `sightings` to `bugs`. */
export const onExample = and(eq(sightings.bug, bugs.id), eq(sightings.session, exampleOfBug));

/** A table of `id` and `example` for the failures whose examples are kept: those not yet fixed first, then the oldest. */
export function keptBugs(game?: string): SQL {
  return sql`(select id, example from (
      select id, example, row_number() over (partition by game order by isFixed, place) as place
      from (select id, game, status = 'fixed' as isFixed, rowid as place, ${exampleOfBug} as example from bugs
        where ${game === undefined ? sql`true` : sql`game = ${game}`} and kind in ('fault', 'invariant'))
      where example is not null)
    where place <= ${MAX_KEPT_EXAMPLES})`;
}

/** The sessions that are kept as examples, of one game or of all. The caps do not count them. */
export function whereKeptExample(game?: string): SQL {
  return sql`(arrival in (select example from ${keptBugs(game)}))`;
}

/** A bug whose example is to be replayed on its game's current build. */
export interface DueExample {
  bug: typeof bugs.$inferSelect;
  example: typeof sightings.$inferSelect;
  current: typeof publications.$inferSelect;
}

/** Of one game or of all, with failures before reports. A report that is explained needs no more replays. */
export function findDueExamples(env: Env, game: string | undefined, limit: number): Promise<DueExample[]> {
  return database(env)
    .select({ bug: bugs, example: sightings, current: publications })
    .from(bugs)
    .innerJoin(games, eq(games.slug, bugs.game))
    .innerJoin(publications, and(eq(publications.build, games.build), eq(publications.game, games.slug)))
    .innerJoin(sightings, onExample)
    .where(
      and(
        game === undefined ? undefined : eq(bugs.game, game),
        sql`triedUntil < number and triedBuild != publications.build`,
        sql`not exists (select 1 from bugs as explanation where explanation.id = bugs.cause)`,
      ),
    )
    .orderBy(sql`kind = 'report'`, sightings.build)
    .limit(limit);
}

/** What a replay of an example has shown. */
export type ReplayResult =
  | { result: "fails"; failure: Pick<Failure, "tick" | "file" | "message"> }
  | { result: "passes" }
  | { result: "unproven"; doubt: Bug["unproven"] };

function whereExample({ example }: DueExample): SQL | undefined {
  return and(eq(sightings.session, example.session), eq(sightings.bug, example.bug));
}

/** The statement that notes that an example needs no other replay on the current build. */
export function markTried(db: Database, due: DueExample): Statement {
  return db
    .update(sightings)
    .set({ triedBuild: due.current.build, triedUntil: due.current.number })
    .where(whereExample(due));
}

function changeOf({ current }: DueExample, replay: ReplayResult) {
  if (replay.result === "unproven") return { status: "unproven", unproven: replay.doubt } as const;
  if (replay.result === "passes") {
    return {
      status: "fixed",
      fixedBuild: sql`iif(status = 'fixed', fixedBuild, ${current.build})`,
      fixedSince: sql`iif(status = 'fixed', fixedSince, ${current.number})`,
    } as const;
  }
  return {
    status: sql`iif(fixedSince is null, 'open', 'regressed')`,
    news: newsForWebhook(sql`iif(fixedSince is not null and status != 'regressed', 'regressed', null)`),
  };
}

/** Sets a bug's status by a replay, unless a publish or a later example has overtaken it. */
export function recordReplay(env: Env, due: DueExample, replay: ReplayResult): Promise<void> {
  const db = database(env);
  const { bug, example, current } = due;
  const isLatest = sql`${currentBuildOf(bug.game)} = ${current.build}`;
  const statements: Statement[] = [
    db
      .update(bugs)
      .set(changeOf(due, replay))
      .where(and(eq(bugs.id, bug.id), eq(exampleOfBug, example.session), isLatest)),
  ];
  const failed = replay.result === "fails" && {
    build: current.build,
    publication: current.number,
    failure: { tick: replay.failure.tick, file: replay.failure.file, message: replay.failure.message },
  };
  statements.push(
    db
      .update(sightings)
      .set({ triedBuild: current.build, triedUntil: current.number, ...failed })
      .where(and(whereExample(due), isLatest)),
  );
  return runBatch(env, statements);
}
