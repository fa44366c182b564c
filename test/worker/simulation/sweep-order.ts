/** Each session's row, and whether a player reported it. */
const ROWS = `select *, exists (select 1 from flags where session = arrival and kind = 'report') as reported
  from sessions where header is not null order by arrival`;

/** The manual's order, for a cap of three sessions, of which one is held for the latest play. */
function worthOf(row, all) {
  if (row === all.findLast(({ played, flagged }) => played && !flagged)) return 4;
  if (row.flagged) return row.reported ? 3 : 2;
  return row.played ? 1 : 0;
}

function maySweep(row, all) {
  const latestStart = all.reduce((latest, each) => (each.startedAt >= latest.startedAt ? each : latest));
  const isLive = !row.ended && row.heardAt > Date.now() - 60_000;
  return !row.kept && !isLive && row !== all.at(-1) && row !== latestStart;
}

/** Looks inside each of the sweep's transactions, to check that it spared no session of less worth than one it took. */
export function watchSweepOrder({ database }, ledger, counts) {
  database.afterStatement = (sql) => {
    const isSweeping = sql.startsWith('update "sessions" set "doomed"') && sql.includes("excess");
    if (!isSweeping) return;
    const all = database.rows(ROWS);
    const spared = all.filter((row) => !row.doomed && maySweep(row, all));
    for (const taken of all.filter(({ doomed }) => doomed)) {
      counts.swept += 1;
      const lesser = spared.find(
        (row) => (worthOf(row, all) - worthOf(taken, all) || row.arrival - taken.arrival) < 0,
      );
      ledger.check(!lesser, `the sweep took the wrong session: ${taken.id} before ${lesser?.id}`);
    }
  };
}
