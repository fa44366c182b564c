import { setTimeout as sleep } from "node:timers/promises";
import type { LogAnswer, LogQuery, LogRow } from "../../room/protocol/log.ts";
import type { SessionItem, SessionPage } from "../../room/protocol/session.ts";
import { warn } from "../terminal/output.ts";
import { type Platform, route } from "./client.ts";

const INTERVAL_MS = 300;

export function fetchLog(platform: Platform, session: string, query: LogQuery): Promise<LogAnswer> {
  return platform.json("GET", route`/sessions/${session}/log`, { query });
}

/**
 * How far a log has been read: a moment, and the entries seen at it. A count would not do, since a live room's
 * log reaches back through its reloads and a stored session's does not.
 */
class Bookmark {
  t = 0;
  #seen: string[] = [];

  /** Takes the entries from `t` on, and gives those that were not seen before. */
  advance(entries: LogRow[]): LogRow[] {
    const repeats = [...this.#seen];
    return entries.filter((entry) => {
      const text = JSON.stringify(entry);
      const repeat = entry.t === this.t ? repeats.indexOf(text) : -1;
      if (repeat >= 0) {
        repeats.splice(repeat, 1);
        return false;
      }
      if (entry.t > this.t) this.#seen = [];
      this.t = Math.max(this.t, entry.t);
      this.#seen.push(text);
      return true;
    });
  }
}

/** The session that the same room started next, if it has. */
async function findSuccessor(
  platform: Platform,
  { id, game, room, startedAt }: SessionItem,
): Promise<SessionItem | undefined> {
  const page = await platform.json<SessionPage>("GET", "/sessions", {
    query: { game, room, since: startedAt },
  });
  return page.sessions[page.sessions.findIndex((session) => session.id === id) - 1];
}

/** The entries that come after `seen`, until the room has no live session. */
export async function* followLog(
  platform: Platform,
  first: SessionItem,
  seen: LogAnswer,
  filters: LogQuery,
): AsyncGenerator<LogRow> {
  let session = first;
  let bookmark = new Bookmark();
  bookmark.advance(seen.entries);
  for (let written = seen.dropped + seen.total; ; ) {
    await sleep(INTERVAL_MS);
    if (!session.live) {
      const next = await findSuccessor(platform, session);
      if (!next) return warn(`Session ${session.id} has ended.`);
      warn(`The room goes on in session ${next.id}.`);
      if (next.continues !== session.id) bookmark = new Bookmark();
      session = next;
    }
    // Asked before the log, so that a session's last entries are never missed.
    session = await platform.json<SessionItem>("GET", route`/sessions/${session.id}`);
    const log = await fetchLog(platform, session.id, {
      ...filters,
      since: Math.max(filters.since ?? 0, bookmark.t),
    });
    if (log.dropped > written) warn("The room dropped some entries before they could be shown.");
    written = log.dropped + log.total;
    yield* bookmark.advance(log.entries);
  }
}
