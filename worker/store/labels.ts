import { type SQL, sql } from "drizzle-orm";
import type { SegmentFacts } from "../../room/protocol/segment-facts.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { type Database, inChunks, jsonRows, type Row, type Statement } from "./database.ts";
import { MAX_LISTED } from "./listing.ts";
import { flags, labels, players } from "./schema.ts";

/** Of each segment, the most players and the most kinds of entry that the list can be searched by. */
const MAX_LABELS = 1000;
const MAX_LABEL_LENGTH = 128;
const MAX_VIEW_ERROR_FLAGS = 10;

function cut(text: string): string {
  return text.slice(0, MAX_LABEL_LENGTH);
}

/** Each kind has its own limit, so that a flood of faults or of a client's errors cannot push out a report. */
function maxFlags(kind: Flag["kind"]): number {
  return kind === "view-error" ? MAX_VIEW_ERROR_FLAGS : MAX_LISTED;
}

function earliestFlags(facts: SegmentFacts[]): Flag[] {
  const all = facts.flatMap(({ flags }) => flags).sort((a, b) => a.tick - b.tick);
  const kinds = [...new Set(all.map(({ kind }) => kind))];
  return kinds.flatMap((kind) => all.filter((flag) => flag.kind === kind).slice(0, maxFlags(kind)));
}

/** Adds segments' players, kinds and flags to their session. */
export function labelSession(db: Database, id: string, facts: SegmentFacts[]): Statement[] {
  const seen = facts.flatMap(({ players }) => players.slice(0, MAX_LABELS));
  const kinds = facts.flatMap(({ kinds }) => kinds.slice(0, MAX_LABELS).map((kind) => ["event", cut(kind)]));
  // The index keeps equal flags apart, as when two players meet one fault in a tick.
  const raised = earliestFlags(facts).map(({ tick, kind, message, player }, index) => [
    tick,
    kind,
    message,
    player === undefined ? null : cut(player),
    maxFlags(kind),
    index,
  ]);
  const select = (rows: Row[], rest = sql`value ->> 2`): SQL =>
    sql`select arrival, value ->> 0, value ->> 1, ${rest} from sessions, ${jsonRows(rows)} where sessions.id = ${id}`;

  const statements: Statement[] = [
    ...inChunks(kinds).map((rows) =>
      db.insert(labels).select(select(rows, sql`startedAt`)).onConflictDoNothing(),
    ),
    ...inChunks(seen.map(({ id, name, tick }) => [cut(id), cut(name), tick])).map((rows) =>
      db
        .insert(players)
        .select(select(rows))
        .onConflictDoUpdate({
          target: [players.session, players.id],
          set: { tick: sql`excluded.tick` },
          setWhere: sql`excluded.tick < tick`,
        }),
    ),
  ];
  if (raised.length > 0) {
    const earlier = sql`(select count(*) from flags where session = arrival
      and tick <= value ->> 0 and kind = value ->> 1)`;
    // A segment that was lost with a damaged index, and is imported again, has its flags here already.
    const isNew = sql`not exists (select 1 from flags where session = arrival
      and (tick, kind, message) = (value ->> 0, value ->> 1, value ->> 2) and (player is null or player = value ->> 3))`;
    for (const rows of inChunks(raised))
      statements.push(
        db
          .insert(flags)
          .select(
            sql`${select(rows, sql`value ->> 2, value ->> 3`)} and ${earlier} < value ->> 4 and ${isNew}`,
          ),
      );
  }
  return statements;
}
