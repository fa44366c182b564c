import type { Retention, SweepAnswer } from "../../room/protocol/retention.ts";
import { counted, formatBytes } from "../../room/units.ts";

function describeCaps({ maxSessions, maxBytes, maxAgeDays }: Retention): string {
  const age = maxAgeDays === null ? "no age limit" : counted(maxAgeDays, "day");
  return `${counted(maxSessions, "session")}, ${formatBytes(maxBytes)}, ${age}`;
}

function describeSessions({ games }: SweepAnswer): string[] {
  const touched = games.filter(({ removed, unfinished }) => removed > 0 || unfinished);
  if (touched.length === 0) {
    const caps = games.map(({ retention }) => describeCaps(retention));
    const named = games.map(({ game }, index) => `${game}: ${caps[index]}`);
    const alike = new Set(caps).size === 1;
    return [
      `The sweep removed 0 sessions (caps ${alike ? `for each game: ${caps[0]}` : `for ${named.join("; ") || "no game yet"}`}).`,
    ];
  }
  return touched.map(({ game, removed, remaining, retention, unfinished }) => {
    const outcome = `removed ${counted(removed, "session")} of ${game} and left ${remaining.sessions}`;
    return `The sweep ${outcome} (caps: ${describeCaps(retention)}).${unfinished ? ` It stopped early: ${unfinished}` : ""}`;
  });
}

/** What a sweep removed, and under which caps. */
export function describeSweep(sweep: SweepAnswer): string[] {
  const builds =
    sweep.removedBuilds > 0 ? [`It removed ${counted(sweep.removedBuilds, "unused build")}.`] : [];
  return [...describeSessions(sweep), ...builds];
}
