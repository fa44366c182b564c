import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { TickreelError } from "../../room/errors.ts";
import { MAX_PAGE_SIZE, type SessionItem, type SessionPage } from "../../room/protocol/session.ts";
import type { Platform } from "../platform/client.ts";

/** Whether a path is an existing folder. */
export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** The `.tickreel` files under a folder, at any depth, in natural order. There must be one. */
export function recordingsIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const paths = names.filter((name) => /[^/]\.tickreel$/.test(name)).map((name) => join(folder, name));
  if (paths.length === 0) throw new TickreelError("not-found", `there is no .tickreel file under ${folder}`);
  return paths.sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** All of a game's sessions on a platform, newest first. `since` is in milliseconds since 1970. */
export async function sessionsOf(platform: Platform, game: string, since?: number): Promise<SessionItem[]> {
  const sessions: SessionItem[] = [];
  let cursor: string | undefined;
  do {
    const query = { game, since, cursor, limit: MAX_PAGE_SIZE };
    const page = await platform.json<SessionPage>("GET", "/sessions", { query });
    sessions.push(...page.sessions);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  return sessions;
}
