import { and, desc, eq, gte, inArray, isNotNull, lte, not, type SQL, sql } from "drizzle-orm";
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
    // A patch leaves out what is null.
    "json_patch('{}', json_object('tick', tick, 'kind', kind, 'message', message, 'player', player))",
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
      result: session.result,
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

/** From this length on, the start of a hash names one build. */
const UNIQUE_PREFIX = 7;
/** D1 binds 100 values and nests an expression 100 deep. */
const MAX_FOLDED_LETTERS = 36;

/** Whether a build's hash starts so. A whole hash is looked up first, since the index is in order only within one. */
function buildStartsWith(build: SQL, prefix: string): SQL {
  if (prefix.length < UNIQUE_PREFIX) return sql`instr(${build}, ${prefix}) = 1`;
  return sql`${build} = (select min(build) from sessions where build between ${prefix} and ${`${prefix}g`})`;
}

/** Whether a player has this id, or a name that holds this text in any case. No index helps to find part of a name. */
function hasPlayer(text: string): SQL {
  const part = text.toLowerCase();
  // SQLite lowers only ASCII, so the other letters that are searched for are lowered one by one.
  const letters = [...new Set(part.match(/(?!\p{ASCII})\p{Lowercase}/gu))].slice(0, MAX_FOLDED_LETTERS);
  const name = letters.reduce(
    (lowered, letter) => sql`replace(${lowered}, ${letter.toUpperCase()}, ${letter})`,
    sql`lower(name)`,
  );
  return sql`exists (select 1 from players where players.session = sessions.arrival
    and (players.id = ${text} or name = ${text} or instr(${name}, ${part})))`;
}

/** The page's sessions, and one more if there is one. An index always gives them in order. */
function findPage(
  db: Database,
  filters: SessionFilters,
  limit: number,
): Promise<{ arrival: number; startedAt: number }[]> {
  const byEvent = filters.event !== undefined;
  const arrival = byEvent ? labels.session : sessions.arrival;
  const startedAt = byEvent ? labels.startedAt : sessions.startedAt;
  const isNarrow = filters.room !== undefined || filters.flagged || filters.kept;
  const where = and(
    isNotNull(sessions.header),
    when(filters.event, (kind) =>
      and(eq(labels.type, "event"), eq(labels.value, kind), eq(sessions.arrival, labels.session)),
    ),
    when(filters.player, hasPlayer),
    // A unary plus keeps SQLite off a column's index, where another filter's will find fewer rows.
    when(filters.game, (game) =>
      eq(isNarrow || filters.build ? sql`+${sessions.game}` : sql`${sessions.game}`, game),
    ),
    when(filters.room, (room) => eq(sessions.room, room)),
    when(filters.build, (build) =>
      buildStartsWith(isNarrow ? sql`+${sessions.build}` : sql`${sessions.build}`, build),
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
  const from = byEvent
    ? select.from(labels).crossJoin(sessions).$dynamic()
    : select.from(sessions).$dynamic();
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
