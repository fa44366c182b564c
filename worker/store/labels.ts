import { type SQL, sql } from "drizzle-orm";
import type { SegmentFacts } from "../../room/protocol/segment-facts.ts";
import { type Database, jsonRows, type Statement } from "./database.ts";
import { MAX_LISTED } from "./listing.ts";
import { flags, labels, players } from "./schema.ts";

/** Of each segment, the most players and the most kinds of entry that the list can be searched by. */
const MAX_LABELS = 1000;
const MAX_LABEL_LENGTH = 128;

function cut(text: string): string {
  return text.slice(0, MAX_LABEL_LENGTH);
}

/** Adds a segment's players, kinds and flags to its session. */
export function labelSession(db: Database, id: string, facts: SegmentFacts): Statement[] {
  const seen = facts.players.slice(0, MAX_LABELS).map(({ id, name, tick }) => [cut(id), cut(name), tick]);
  const found = [
    ...seen.flatMap(([id, name]) => [id, name].map((value) => ["player", value])),
    ...facts.kinds.slice(0, MAX_LABELS).map((kind) => ["event", cut(kind)]),
  ];
  const raised = facts.flags.slice(0, MAX_LISTED).map(({ tick, kind, message }) => [tick, kind, message]);
  const select = (rows: unknown[], third = sql`value ->> 2`): SQL =>
    sql`select arrival, value ->> 0, value ->> 1, ${third} from sessions, ${jsonRows(rows)} where sessions.id = ${id}`;

  const statements: Statement[] = [];
  if (found.length > 0)
    statements.push(db.insert(labels).select(select(found, sql`startedAt`)).onConflictDoNothing());
  if (seen.length > 0) {
    const earlier = { set: { tick: sql`excluded.tick` }, setWhere: sql`excluded.tick < tick` };
    const target = [players.session, players.id];
    statements.push(
      db
        .insert(players)
        .select(select(seen))
        .onConflictDoUpdate({ target, ...earlier }),
    );
  }
  if (raised.length > 0) {
    const earlier = sql`(select count(*) from flags where session = arrival and tick <= value ->> 0)`;
    statements.push(db.insert(flags).select(sql`${select(raised)} and ${earlier} < ${MAX_LISTED}`));
  }
  return statements;
}
