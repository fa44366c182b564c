import { and, desc, eq, exists, gte, inArray, isNotNull, lte, not, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import {
  DEFAULT_PAGE_SIZE,
  MAX_PAGE_SIZE,
  type SessionFilters,
  type SessionItem,
  type SessionPage,
  sessionItemSchema,
} from "../../room/protocol/session.ts";
import { coverageOf, type TickRange } from "../../room/recording/stream.ts";
import type { Env } from "../env.ts";
import { readAllContents } from "./contents.ts";
import { anyOf, type Database, database } from "./database.ts";
import { labels, sessions } from "./schema.ts";
import {
  hasSegments,
  isComplete,
  isLive,
  isUnbroken,
  type Session,
  sessionDeleted,
  whereWatchable,
} from "./sessions.ts";
import { segmentRefsOf } from "./stream.ts";

/** The most players, flags and tracks that one item lists. The log has all of them. */
export const MAX_LISTED = 100;

/** A subquery's rows as one JSON array. Its tables are spelled out, since drizzle drops their names in a select list. */
function listOf<T>(item: string, table: string, order: string): SQL<T[]> {
  return sql
    .raw(`(select json_group_array(${item}) from
      (select * from ${table} where session = sessions.arrival order by ${order} limit ${MAX_LISTED}))`)
    .mapWith(JSON.parse);
}

const details = {
  players: listOf<[id: string, name: string]>("json_array(id, name)", "players", "tick, rowid").as("players"),
  flags: listOf<SessionItem["flags"][number]>(
    "json_object('tick', tick, 'kind', kind, 'message', message)",
    "flags",
    "tick, rowid",
  ).as("flags"),
  tracks: listOf<SessionItem["tracks"][number]>(
    `json_object('kind', kind, 'producer', producer,
      'cut', json(iif(cutTick is null, null, json_object('tick', cutTick, 'reason', cutReason))))`,
    "tracks",
    "cutTick is null, kind, producer",
  ).as("tracks"),
  git: sql<string | null>`(select manifest -> '$.git' from builds where hash = sessions.build)`.as("git"),
  watchable: sql`${whereWatchable}`.mapWith(Boolean).as("watchable"),
};

async function describeAll(env: Env, arrivals: number[]): Promise<SessionItem[]> {
  const rows = await database(env)
    .select({ session: sessions, ...details })
    .from(sessions)
    .where(inArray(sessions.arrival, anyOf(arrivals)))
    .orderBy(desc(sessions.startedAt), desc(sessions.arrival));

  const gaps = new Map<number, TickRange[]>();
  const broken = rows.filter(({ session }) => !isUnbroken(session)).map(({ session }) => session.arrival);
  for await (const { session, pieces } of readAllContents(env, broken)) {
    gaps.set(
      session.arrival,
      coverageOf({ index: segmentRefsOf(pieces), header: session.header ?? {} }).gaps,
    );
  }

  return rows.flatMap(({ session, players, flags, tracks, git, watchable }) => {
    if (!hasSegments(session)) return [];
    const { id, game, room, startedAt, startTick, endTick, inputs, segments, bytes, kept, flagged } = session;
    const { tickRate, build, continues = null } = session.header;
    return {
      ...{ id, game, room, startedAt, startTick, endTick, tickRate },
      durationMs: Math.round(((endTick - startTick) * 1000) / tickRate),
      players: players.map(([player]) => player),
      names: Object.fromEntries(players),
      ...{ inputs, segments, bytes, live: isLive(session), complete: isComplete(session) },
      ...{ watchable, kept, flagged, flags, gaps: gaps.get(session.arrival) ?? [], tracks, build },
      trackSegments: session.trackSegments,
      git: sessionItemSchema.shape.git.parse(JSON.parse(git ?? "null")),
      continues,
    };
  });
}

export async function describeSession(env: Env, session: Session): Promise<SessionItem> {
  const [item] = await describeAll(env, [session.arrival]);
  if (!item) throw sessionDeleted(session.id);
  return item;
}

function when<T>(value: T | undefined, condition: (value: T) => SQL | undefined): SQL | undefined {
  return value === undefined ? undefined : condition(value);
}

/** Lists show only the start of a hash. */
function wholeHash(build: string): SQL | string {
  if (!/^[0-9a-f]{8,63}$/.test(build)) return build;
  return sql`(select min(build) from sessions where build between ${build} and ${`${build}g`})`;
}

/** The page's sessions, and one more if there is one. Whatever the filters, an index gives them in order. */
function findPage(
  db: Database,
  filters: SessionFilters,
  limit: number,
): Promise<{ arrival: number; startedAt: number }[]> {
  const [lead, other] = (["player", "event"] as const).flatMap((type) => {
    const value = filters[type];
    return value === undefined ? [] : [{ type, value }];
  });
  const arrival = lead ? labels.session : sessions.arrival;
  const startedAt = lead ? labels.startedAt : sessions.startedAt;
  const isNarrow = filters.room !== undefined || filters.flagged || filters.kept;
  const also = alias(labels, "also");
  const where = and(
    isNotNull(sessions.header),
    when(lead, ({ type, value }) =>
      and(eq(labels.type, type), eq(labels.value, value), eq(sessions.arrival, labels.session)),
    ),
    when(other, ({ type, value }) =>
      exists(
        db
          .select()
          .from(also)
          .where(and(eq(also.session, arrival), eq(also.type, type), eq(also.value, value))),
      ),
    ),
    // A unary plus keeps SQLite off a column's index, where another filter's will find fewer rows.
    when(filters.game, (game) =>
      eq(isNarrow || filters.build ? sql`+${sessions.game}` : sql`${sessions.game}`, game),
    ),
    when(filters.room, (room) => eq(sessions.room, room)),
    when(filters.build, (build) =>
      eq(isNarrow ? sql`+${sessions.build}` : sql`${sessions.build}`, wholeHash(build)),
    ),
    // Spelled as the partial indexes are, or SQLite would not use them.
    when(filters.flagged, (flagged) => (flagged ? sql`${sessions.flagged}` : not(sessions.flagged))),
    when(filters.kept, (kept) => (kept ? sql`${sessions.kept}` : not(sessions.kept))),
    when(filters.since, (since) => gte(startedAt, since)),
    when(filters.until, (until) => lte(startedAt, until)),
    when(
      (filters.cursor || undefined)?.split("-").map(Number),
      ([time, order]) => sql`(${startedAt}, ${arrival}) < (${time}, ${order})`,
    ),
  );
  const select = db.select({ arrival, startedAt });
  // A cross join fixes the order of the two tables.
  const from = lead ? select.from(labels).crossJoin(sessions).$dynamic() : select.from(sessions).$dynamic();
  return from
    .where(where)
    .orderBy(desc(startedAt), desc(arrival))
    .limit(limit + 1);
}

export async function listSessions(env: Env, filters: SessionFilters): Promise<SessionPage> {
  const limit = Math.min(filters.limit ?? DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const found = await findPage(database(env), filters, limit);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    sessions: await describeAll(
      env,
      found.slice(0, limit).map(({ arrival }) => arrival),
    ),
    cursor: last ? `${last.startedAt}-${last.arrival}` : null,
  };
}
