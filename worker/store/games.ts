import { and, eq, isNotNull, isNull, not, or, sql } from "drizzle-orm";
import { TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { GameItem } from "../../room/protocol/game.ts";
import type { Retention } from "../../room/protocol/retention.ts";
import type { BuildInfo } from "../../room/sandbox/build.ts";
import { accessOf, type Env, runsLocally } from "../env.ts";
import { whereKeptExample } from "./bug-examples.ts";
import { buildMissing, findBuildInfo } from "./builds.ts";
import { database } from "./database.ts";
import { notePublication } from "./publications.ts";
import { sessionCount } from "./retention-order.ts";
import { builds, games, sessions } from "./schema.ts";
import { whereCapped } from "./sessions.ts";

const GB = 1024 * MB;
const LOCAL_RETENTION: Retention = { maxSessions: 20, maxBytes: 3 * GB, maxAgeDays: null };
const DEPLOYED_RETENTION: Retention = { maxSessions: 10_000, maxBytes: 50 * GB, maxAgeDays: null };

/** A room that is opening as its build is replaced has this long to reach its lobby, where the sweep finds it. */
const REPLACED_BUILD_MS = 10 * 60_000;

const GAMES_IN_A_MESSAGE = 10;

type GameRow = typeof games.$inferSelect;

function retentionOf(env: Env, game: GameRow | undefined): Retention {
  const defaults = runsLocally(env) ? LOCAL_RETENTION : DEPLOYED_RETENTION;
  return {
    maxSessions: game?.maxSessions ?? defaults.maxSessions,
    maxBytes: game?.maxBytes ?? defaults.maxBytes,
    maxAgeDays: game?.maxAgeDays ?? defaults.maxAgeDays,
  };
}

export function findGame(env: Env, slug: string): Promise<GameRow | undefined> {
  return database(env).select().from(games).where(eq(games.slug, slug)).get();
}

/** The build that new rooms of a game run. */
export async function currentBuild(env: Env, game: string): Promise<BuildInfo> {
  const hash = (await findGame(env, game))?.build;
  const info = hash ? await findBuildInfo(env, hash) : undefined;
  if (info) return info;
  // Any player may see this message, and a deployed platform does not list its games to them.
  const known = database(env).select().from(games).where(isNotNull(games.build)).limit(GAMES_IN_A_MESSAGE);
  const slugs = accessOf(env) === "deployed" ? [] : (await known).map(({ slug }) => slug);
  const hint = slugs.length > 0 ? ` (there are ${slugs.join(", ")})` : "";
  throw new TickreelError(
    "not-found",
    `no game "${game}" is published here${hint}; see \`tickreel publish\``,
  );
}

/** Makes a build the current one. It is looked for in the same statement, so that a sweep cannot take it in between. */
async function setCurrentBuild(env: Env, slug: string, build: string, example: boolean): Promise<boolean> {
  const db = database(env);
  const [, published] = await db.batch([
    db
      .update(builds)
      .set({ keptUntil: sql`max(keptUntil, ${Date.now() + REPLACED_BUILD_MS})` })
      .where(eq(builds.hash, sql`(select build from games where slug = ${slug})`)),
    db
      .insert(games)
      .select(
        sql`select ${slug}, hash, ${Number(example)}, null, null, null from builds where hash = ${build}`,
      )
      .onConflictDoUpdate({
        target: games.slug,
        set: { build, example },
        setWhere: example ? or(eq(games.example, true), isNull(games.build)) : undefined,
      })
      .returning({ slug: games.slug }),
    ...notePublication(db, slug, build),
  ]);
  return published.length > 0;
}

export async function publishGame(env: Env, slug: string, build: string): Promise<void> {
  if (!(await setCurrentBuild(env, slug, build, false))) throw buildMissing(build);
}

/** As `publishGame`, but a game that the owner published under that slug stays. */
export async function publishExample(env: Env, slug: string, build: string): Promise<void> {
  await setCurrentBuild(env, slug, build, true);
}

/** Closes the example games to new rooms. Their sessions stay. */
export async function unpublishExamples(env: Env): Promise<void> {
  await database(env).update(games).set({ build: null, example: false }).where(eq(games.example, true));
}

/** Every game that is published, has caps of its own, or ever had a session. */
export function allGames(env: Env): Promise<GameRow[]> {
  return database(env).select().from(games).orderBy(games.slug);
}

/** By game, the builds that bear its name or that it runs. An object that several of them share counts once. */
async function buildsByGame(env: Env): Promise<Map<string, GameItem["builds"]>> {
  const rows = await database(env).all<{ game: string; count: number; bytes: number }>(sql`
    with owned as (
      select manifest ->> '$.description.name' as game, hash as build from builds
      union select slug, build from games where build is not null),
    objects as (select distinct game, key, bytes from owned join build_objects using (build))
    select game, count, bytes from (select game, count(*) as count from owned group by game)
      join (select game, sum(bytes) as bytes from objects group by game) using (game)`);
  return new Map(rows.map(({ game, ...stored }) => [game, stored]));
}

/** Every game, or only one, with what it uses of its caps. */
export async function listGames(env: Env, only?: string): Promise<GameItem[]> {
  const [used, stored, rows] = await Promise.all([
    database(env)
      .select({ game: sessions.game, sessions: sessionCount, bytes: sql<number>`sum(${sessions.bytes})` })
      .from(sessions)
      .where(
        and(
          whereCapped(),
          not(whereKeptExample(only)),
          only === undefined ? undefined : eq(sessions.game, only),
        ),
      )
      .groupBy(sessions.game),
    buildsByGame(env),
    allGames(env),
  ]);
  const usageByGame = new Map(used.map(({ game, ...usage }) => [game, usage]));
  return rows
    .filter(({ slug }) => slug === (only ?? slug))
    .map((row) => ({
      game: row.slug,
      build: row.build,
      usage: usageByGame.get(row.slug) ?? { sessions: 0, bytes: 0 },
      retention: retentionOf(env, row),
      builds: stored.get(row.slug) ?? { count: 0, bytes: 0 },
    }));
}

export async function getRetention(env: Env, game: string): Promise<Retention> {
  return retentionOf(env, await findGame(env, game));
}

/** Caps may be set before a game's first session, so the game need not exist. */
export async function setRetention(env: Env, slug: string, change: Partial<Retention>): Promise<Retention> {
  const [row] = await database(env)
    .insert(games)
    .values({ slug, ...change })
    .onConflictDoUpdate({ target: games.slug, set: { slug, ...change } })
    .returning();
  return retentionOf(env, row);
}
