import { type SQL, sql } from "drizzle-orm";
import type { Retention } from "../../room/protocol/retention.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { whereKeptExample } from "./bug-examples.ts";
import { whereCapped } from "./sessions.ts";

/** What a session is worth to the sweep, which takes the least first. */
const WORTH = { empty: 0, botsOnly: 1, played: 2, flagged: 3, reported: 4, recentPlay: 5 };

/** This share of each cap is held for the latest play without a flag, so that flags cannot crowd all of it out. */
const RECENT_PLAY_SHARE = 1 / 4;

/** Anyone can send a view's error, and a broken view flags every session, so that flag adds no worth. */
const worth = sql.raw(`case
  when flagged and exists (select 1 from flags where session = arrival and kind = 'report') then ${WORTH.reported}
  when flagged and exists (select 1 from flags where session = arrival and kind != 'view-error') then ${WORTH.flagged}
  when played then ${WORTH.played}
  when inputs > 0 then ${WORTH.botsOnly}
  else ${WORTH.empty} end`);

/** Names a session's chain of reloads, which counts as one session. */
export const chainOf = sql`coalesce(chain, arrival)`;

/** A game's sessions, as its cap counts them. A row that has only tracks so far has no build, and is none. */
export const sessionCount = sql<number>`count(distinct iif(build is null, null, ${chainOf}))`;

/** For each cap: what is removed as one, what that frees, and how much of the cap a game uses. */
const MEASURES = {
  maxSessions: { unit: chainOf, weight: sql`counted`, usage: sessionCount },
  maxBytes: { unit: sql`arrival`, weight: sql`bytes`, usage: sql`total(bytes)` },
};

export type Cap = keyof typeof MEASURES;

/**
 * Picks the sessions that must go for a cap to hold: at most `limit` units, the least worth first and then the first
 * to arrive. Usage is summed in the same statement, so that two sweeps at once cannot both act on the same excess.
 */
export function whereOverCap(
  game: string,
  retention: Retention,
  { cap, isSweepable, limit }: { cap: Cap; isSweepable: SQL | undefined; limit: number },
): SQL {
  const { unit, weight, usage } = MEASURES[cap];
  const held = {
    sessions: Math.floor((retention.maxSessions + 1) * RECENT_PLAY_SHARE),
    bytes: retention.maxBytes * RECENT_PLAY_SHARE,
  };
  // A game on another server need not report its inputs.
  const isPlay = sql`max(played or build is ${OBSERVED_BUILD}) and max(${worth}) < ${WORTH.flagged}`;
  const isCapped = sql`game = ${game} and ${whereCapped()} and not ${whereKeptExample(game)}`;
  return sql`${isCapped} and ${unit} in (
    with
      excess as materialized (select ${usage} - ${retention[cap]} as amount from sessions where ${isCapped}),
      units as (
        select ${unit} as unit, max(arrival) as latest, max(build is not null) as counted, total(bytes) as bytes,
          min(${isSweepable}) as sweepable, max(${worth}) as worth, ${isPlay} as isPlay
        from sessions where ${isCapped} and (select amount from excess) > 0 group by 1),
      ranked as (
        select unit, latest, sweepable, ${weight} as weight,
          iif(isPlay and count(*) over newer <= ${held.sessions} and total(bytes) over newer <= ${held.bytes},
            ${WORTH.recentPlay}, worth) as worth
        from units window newer as (partition by isPlay order by latest desc rows unbounded preceding))
    select unit from (
      select unit, total(weight) over earlier as freed
      from (select * from ranked where sweepable order by worth, latest limit ${limit})
      window earlier as (order by worth, latest rows between unbounded preceding and 1 preceding))
    where freed < (select amount from excess))`;
}
