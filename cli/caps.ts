import type { Retention, SweepAnswer } from "../room/api/retention.ts";
import { counted, formatBytes } from "../room/units.ts";

function describeCaps({ maxSessions, maxBytes, maxAgeDays }: Retention): string {
  const age = maxAgeDays === null ? "no age limit" : counted(maxAgeDays, "day");
  return `${counted(maxSessions, "session")}, ${formatBytes(maxBytes)}, ${age}`;
}

/** How many sessions a sweep removed, and under which caps. */
export function describeSweep({ games }: SweepAnswer): string[] {
  const touched = games.filter(({ removed, unfinished }) => removed > 0 || unfinished);
  if (touched.length === 0) {
    const caps = new Set(games.map(({ retention }) => describeCaps(retention)));
    return [
      `The sweep removed 0 sessions${caps.size > 0 ? ` (caps for a game: ${[...caps].join("; ")})` : ""}.`,
    ];
  }
  return touched.map(({ game, removed, remaining, retention, unfinished }) => {
    const outcome = `removed ${counted(removed, "session")} of ${game} and left ${remaining.sessions}`;
    return `The sweep ${outcome} (caps: ${describeCaps(retention)}).${unfinished ? ` It stopped early: ${unfinished}` : ""}`;
  });
}
