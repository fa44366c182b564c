import { count, eq, isNotNull, isNull, or, sql } from "drizzle-orm";
import { TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { GameItem } from "../../room/protocol/game.ts";
import type { Retention } from "../../room/protocol/retention.ts";
import type { BuildInfo } from "../../room/sandbox/build.ts";
import { accessOf, type Env, runsLocally } from "../env.ts";
import { buildMissing, findBuildInfo } from "./builds.ts";
import { database } from "./database.ts";
import { games, sessions } from "./schema.ts";

const GB = 1024 * MB;
const LOCAL_RETENTION: Retention = { maxSessions: 20, maxBytes: 3 * GB, maxAgeDays: null };
const DEPLOYED_RETENTION: Retention = { maxSessions: 10_000, maxBytes: 50 * GB, maxAgeDays: null };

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

function findGame(env: Env, slug: string): Promise<GameRow | undefined> {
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

export async function publishGame(env: Env, slug: string, build: string): Promise<void> {
  if (!(await findBuildInfo(env, build))) throw buildMissing(build);
  const set = { build, example: false };
  await database(env)
    .insert(games)
    .values({ slug, ...set })
    .onConflictDoUpdate({ target: games.slug, set });
}

/** As `publishGame`, but a game that the owner published under that slug stays. */
export async function publishExample(env: Env, slug: string, build: string): Promise<void> {
  const set = { build, example: true };
  await database(env)
    .insert(games)
    .values({ slug, ...set })
    .onConflictDoUpdate({
      target: games.slug,
      set,
      setWhere: or(eq(games.example, true), isNull(games.build)),
    });
}

/** Every game that is published, has caps of its own, or ever had a session. */
export function allGames(env: Env): Promise<GameRow[]> {
  return database(env).select().from(games).orderBy(games.slug);
}

/** Every game, or only one, with what it uses of its caps. */
export async function listGames(env: Env, only?: string): Promise<GameItem[]> {
  const used = await database(env)
    .select({
      game: sessions.game,
      sessions: count(sessions.build),
      bytes: sql<number>`sum(${sessions.bytes})`,
    })
    .from(sessions)
    .where(only === undefined ? undefined : eq(sessions.game, only))
    .groupBy(sessions.game);
  const usageByGame = new Map(used.map(({ game, ...usage }) => [game, usage]));
  const rows = (await allGames(env)).filter(({ slug }) => slug === (only ?? slug));
  return rows.map((row) => ({
    game: row.slug,
    build: row.build,
    usage: usageByGame.get(row.slug) ?? { sessions: 0, bytes: 0 },
    retention: retentionOf(env, row),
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
