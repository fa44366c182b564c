import { messageOf } from "../../room/errors.ts";
import { BUG_WAIT_SECONDS, type Bug, type BugList } from "../../room/protocol/bug.ts";
import { warn } from "../terminal/output.ts";
import { type Platform, route } from "./client.ts";

/** How many times the longest wait is asked for, before the answer is taken as it stands. */
const MAX_WAITS = 4;

/** The bugs of a game, or of all, as they stand now or once the platform has replayed their examples. */
export async function fetchBugs(
  platform: Platform,
  game: string | undefined,
  { settled = true, signal }: { settled?: boolean; signal?: AbortSignal } = {},
): Promise<BugList> {
  const path = game === undefined ? "/bugs" : route`/games/${game}/bugs`;
  const query = { wait: settled ? BUG_WAIT_SECONDS.most : 0 };
  for (let waits = 1; ; waits++) {
    const list = await platform.json<BugList>("GET", path, { query, signal });
    if (!list.pending || !settled || waits === MAX_WAITS) return list;
  }
}

/** What a publish did to a game's bugs. */
export interface BugChanges extends Pick<BugList, "pending"> {
  /** Those that are new, or have another status than before. */
  changed: Bug[];
  /** How many are not fixed. */
  remaining: number;
}

/** Notes a game's bugs before a publish, and gives a function that finds what changed. Neither rejects, since the publish stands. */
export async function watchBugs(
  platform: Platform,
  game: string,
  signal?: AbortSignal,
): Promise<() => Promise<BugChanges | undefined>> {
  // A game that is published for the first time is not found.
  const before = await fetchBugs(platform, game, { settled: false, signal }).catch(() => undefined);
  const statuses = new Map(before?.bugs.map(({ id, status }) => [id, status]));
  return async () => {
    try {
      const { bugs, pending } = await fetchBugs(platform, game, { signal });
      const changed = bugs.filter(({ id, status }) => statuses.get(id) !== status);
      return { changed, remaining: bugs.filter(({ status }) => status !== "fixed").length, pending };
    } catch (error) {
      if (!signal?.aborted) warn(`warning: the bug list of ${game} could not be read: ${messageOf(error)}`);
      return undefined;
    }
  };
}
