import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { TableName } from "../../analysis/table/names.ts";
import type { Failure } from "../../room/abi/entry.ts";
import type { ErrorCode } from "../../room/errors.ts";
import type { Bug, BugNews } from "../../room/protocol/bug.ts";
import type { Flag } from "../../room/protocol/session.ts";
import type { Report } from "../../room/protocol/table-report.ts";
import type { SessionHeader } from "../../room/recording/stream.ts";
import type { TrackCut } from "../../room/recording/track.ts";
import type { IndexEntry } from "./piece.ts";

/*
 * R2 holds the bytes; these tables decide what exists. Times are milliseconds since 1970.
 * After a change, run `npx drizzle-kit generate` and add the new file to `migrate.ts`.
 */

const count = () => integer().notNull().default(0);
const flag = () => integer({ mode: "boolean" }).notNull().default(false);
const ofSession = () => integer().references(() => sessions.arrival, { onDelete: "cascade" });

export const games = sqliteTable("games", {
  slug: text().primaryKey(),
  build: text(),
  /** The platform published it by itself, and may replace it. */
  example: flag(),
  /** Null leaves the default in force. */
  maxSessions: integer(),
  maxBytes: integer(),
  maxAgeDays: real(),
});

export const builds = sqliteTable("builds", {
  hash: text().primaryKey(),
  /** Exact JSON. */
  manifest: text().notNull(),
  /** The key of its outline. */
  outline: text().notNull().default(""),
  /** Until then the sweep leaves it, though nothing names it. */
  keptUntil: count(),
});

/** The objects that each build needs. One is purged when its last row goes. */
export const buildObjects = sqliteTable(
  "build_objects",
  {
    build: text().notNull(),
    key: text().notNull(),
    /** Of a pack, by which another build finds it. */
    hash: text(),
    bytes: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.build, table.key] }),
    index("build_objects_by_key").on(table.key),
    index("build_objects_by_hash").on(table.hash),
  ],
);

/** Who sends segments: one of the platform's rooms, an ingest token, the owner, or the owner from a file. */
export type Sender = "room" | "token" | "owner" | "import";

export const sessions = sqliteTable(
  "sessions",
  {
    /** Never used twice, so nothing meant for a deleted session can reach its re-import. */
    arrival: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull(),
    /** How many times this id was deleted before. */
    generation: integer("life").notNull().default(0),
    game: text().notNull(),
    room: text().notNull(),
    /** Who sent its first piece. */
    creator: text().$type<Sender>().notNull().default("owner"),
    /** If a reload began it, the `arrival` of the first session in that chain of reloads. */
    chain: integer(),
    /** Null, as `build` is, while only tracks have arrived. */
    header: text({ mode: "json" }).$type<SessionHeader>(),
    build: text(),
    startedAt: integer().notNull(),
    heardAt: count(),
    startTick: count(),
    endTick: count(),
    lastSeq: count(),
    /** The sum of the segments' lengths, which shows without the index whether ticks are missing. */
    ticks: count(),
    segments: count(),
    trackSegments: count(),
    inputs: count(),
    bytes: count(),
    /** Before gzip, as the budget counts them. */
    trackBytes: count(),
    hasKeyframe: flag(),
    ended: flag(),
    /** What the game passed to `world.end()`. */
    result: text({ mode: "json" }),
    /** A human, and not only a bot, sent an input. */
    played: flag(),
    kept: flag(),
    flagged: flag(),
    /** How many times it was stitched, and the key of the latest file. */
    epoch: count(),
    stitched: text(),
    /** Of that file's index. Null where it was written without one. */
    indexHash: text(),
    /** Rises when pieces are mended or found lost, which changes the session without adding a segment. */
    mends: count(),
    /** Its revision when it was last verified. */
    checked: count(),
    /** True only inside the batch that deletes it. */
    doomed: flag(),
  },
  (table) => [
    uniqueIndex("sessions_by_id").on(table.id),
    index("sessions_by_start").on(table.startedAt),
    index("sessions_by_game").on(table.game, table.startedAt),
    index("sessions_by_room").on(table.room, table.startedAt),
    index("sessions_by_build").on(table.build, table.startedAt),
    index("sessions_flagged").on(table.startedAt).where(sql`flagged`),
    index("sessions_kept").on(table.startedAt).where(sql`kept`),
    index("sessions_by_arrival").on(table.game, table.arrival, table.bytes),
    index("sessions_doomed").on(table.doomed).where(sql`doomed`),
  ],
);

/** Objects of one or more pieces, each from one request to ingest. Stitching folds these rows into its index. */
export const batches = sqliteTable(
  "batches",
  {
    arrival: integer().primaryKey({ autoIncrement: true }),
    session: ofSession().notNull(),
    key: text().notNull(),
    /** One row for all of them, since D1 bills by the row. */
    pieces: text({ mode: "json" }).$type<IndexEntry[]>().notNull(),
  },
  (table) => [index("batches_by_session").on(table.session)],
);

/** What the list can be searched by. */
export const labels = sqliteTable(
  "labels",
  {
    session: ofSession().notNull(),
    type: text().$type<"event">().notNull(),
    value: text().notNull(),
    /** Copied from the session, so that one index both finds and orders. */
    startedAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.session, table.type, table.value] }),
    index("labels_by_value").on(table.type, table.value, table.startedAt, table.session),
  ],
);

export const players = sqliteTable(
  "players",
  {
    session: ofSession().notNull(),
    id: text().notNull(),
    name: text().notNull(),
    /** When the player was first seen. */
    tick: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.session, table.id] })],
);

export const flags = sqliteTable(
  "flags",
  {
    session: ofSession().notNull(),
    tick: integer().notNull(),
    kind: text().$type<Flag["kind"]>().notNull(),
    message: text().notNull(),
    player: text(),
  },
  (table) => [index("flags_by_session").on(table.session, table.tick)],
);

export const tracks = sqliteTable(
  "tracks",
  {
    session: ofSession().notNull(),
    kind: text().notNull(),
    producer: text().notNull(),
    cutTick: integer(),
    cutReason: text().$type<TrackCut["reason"]>(),
    /** Null while none of its segments is stored. A loose batch may hold a later one. */
    lastSeq: integer(),
  },
  (table) => [primaryKey({ columns: [table.session, table.kind, table.producer] })],
);

/** The ids that were deleted. */
export const tombstones = sqliteTable("tombstones", {
  id: text().primaryKey(),
  /** The latest generation that was deleted. */
  generation: integer("life").notNull(),
});

/** Bytes in R2 that nothing refers to, or that nothing will unless a job commits in time. */
export const purges = sqliteTable(
  "purges",
  { prefix: text().notNull(), dueAt: integer().notNull() },
  (table) => [primaryKey({ columns: [table.prefix, table.dueAt] }), index("purges_by_time").on(table.dueAt)],
);

/** Built tables. */
export const tableFiles = sqliteTable(
  "table_files",
  {
    session: ofSession().notNull(),
    name: text().$type<TableName>().notNull(),
    fromTick: integer().notNull(),
    toTick: integer().notNull(),
    rev: integer().notNull(),
    key: text().notNull(),
    bytes: integer().notNull(),
    report: text({ mode: "json" }).$type<Report>().notNull(),
    /** A later revision has been built. */
    superseded: flag(),
    usedAt: integer().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.session, table.name, table.fromTick, table.toTick, table.rev] }),
    index("table_files_by_expiry").on(table.expiresAt),
  ],
);

/** Which table, of which ticks. */
export interface TableAddress {
  name: TableName;
  fromTick: number;
  toTick: number;
}

export type Task =
  | { kind: "stitch" | "check" | "file-bugs"; session: string }
  | ({ kind: "export"; session: string } & TableAddress)
  | { kind: "sweep" | "retry-bugs" | "notify"; game: string }
  | { kind: "purge" | "sweep-builds" };

export const jobs = sqliteTable(
  "jobs",
  {
    id: text().primaryKey(),
    task: text({ mode: "json" }).$type<Task>().notNull(),
    session: ofSession(),
    /** When it should next run. Null once that run has begun, unless it is asked for again meanwhile. */
    dueAt: integer(),
    lease: text(),
    leasedUntil: count(),
    attempts: count(),
    progress: real().notNull().default(0),
    /** Why it was given up. */
    error: text({ mode: "json" }).$type<{ code: ErrorCode; message: string; at: number }>(),
  },
  (table) => [
    index("jobs_by_session").on(table.session),
    index("jobs_by_time").on(table.dueAt),
    index("jobs_by_lease").on(table.leasedUntil),
  ],
);

/** The players who have saved data. No sweep touches these three tables. */
export const savedPlayers = sqliteTable(
  "saved_players",
  {
    game: text().notNull(),
    player: text().notNull(),
    /** As it was at their latest change. */
    name: text().notNull(),
    /** New at each change, so that a writer can tell that another got in between. */
    version: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.game, table.player] })],
);

export const savedValues = sqliteTable(
  "saved_values",
  {
    game: text().notNull(),
    player: text().notNull(),
    field: text().notNull(),
    /** Exact JSON. */
    value: text().notNull(),
    /** The value, if it is a finite number, to rank by. */
    score: real(),
  },
  (table) => [
    primaryKey({ columns: [table.game, table.player, table.field] }),
    index("saved_values_by_score").on(table.game, table.field, table.score).where(sql`score is not null`),
  ],
);

/** For each session, the last tick whose changes to saved data are applied. It outlives the session. */
export const saveCursors = sqliteTable("save_cursors", {
  session: text().primaryKey(),
  tick: integer().notNull(),
});

/** The order in which a game's builds were published. One that is published again takes a new number. */
export const publications = sqliteTable(
  "publications",
  {
    number: integer().primaryKey({ autoIncrement: true }),
    game: text().notNull(),
    build: text()
      .notNull()
      .references(() => builds.hash, { onDelete: "cascade" }),
  },
  (table) => [uniqueIndex("publications_by_build").on(table.build, table.game)],
);

export const bugs = sqliteTable(
  "bugs",
  {
    id: text().primaryKey(),
    game: text().notNull(),
    kind: text().$type<Bug["kind"]>().notNull(),
    /** Empty for a report and for a view's error. */
    system: text().notNull(),
    /** Counts a system's bugs, so that of two requests that each find a new one, only one adds it. */
    ordinal: integer(),
    /** These three are as it was last seen, on `lastBuild`. */
    message: text().notNull(),
    file: text(),
    line: integer(),
    status: text().$type<Bug["status"]>().notNull().default("open"),
    unproven: text({ mode: "json" }).$type<Bug["unproven"]>(),
    /** It is listed once this is above 0. */
    sessions: count(),
    firstBuild: text().notNull(),
    firstSeenAt: integer().notNull(),
    lastBuild: text().notNull(),
    lastSeenAt: integer().notNull(),
    /** When it was last filed, which for an import is long after it was seen. */
    filedAt: integer().notNull(),
    fixedBuild: text(),
    /** The number of that build's publication. A failure from then on is a regression. */
    fixedSince: integer(),
    /** A report goes with its session. */
    reportedIn: ofSession(),
    /** The id of the bug that explains a report. */
    cause: text(),
    /** What the webhook has yet to hear. */
    news: text().$type<BugNews["event"]>(),
  },
  (table) => [
    uniqueIndex("bugs_by_place").on(table.game, table.kind, table.system, table.ordinal),
    index("bugs_by_session").on(table.reportedIn),
  ],
);

/** The stored sessions that have each bug. Its example is the first of those that had it on the latest build. */
export const sightings = sqliteTable(
  "sightings",
  {
    bug: text()
      .notNull()
      .references(() => bugs.id, { onDelete: "cascade" }),
    session: ofSession().notNull(),
    /** Where it first happens in the session. */
    tick: integer().notNull(),
    /** The latest build on which the session's inputs are known to bring it, live or in a replay, and how. */
    build: text().notNull(),
    failure: text({ mode: "json" }).$type<Pick<Failure, "tick" | "file" | "message">>().notNull(),
    /** The number of that build's publication, or 0. */
    publication: count(),
    /** It needs no replay on this build, nor until a publication with a higher number than `triedUntil`. */
    triedBuild: text().notNull(),
    triedUntil: count(),
  },
  (table) => [
    primaryKey({ columns: [table.session, table.bug] }),
    index("sightings_by_bug").on(table.bug, sql`publication desc`, table.session),
    index("sightings_by_build").on(table.build),
  ],
);

export const webhooks = sqliteTable("webhooks", {
  game: text().primaryKey(),
  url: text().notNull(),
});
