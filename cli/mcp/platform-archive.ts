import type { SessionItem } from "../../room/protocol/session.ts";
import { fetchBugs } from "../platform/bugs.ts";
import { type Platform, route } from "../platform/client.ts";
import { shareSession } from "../platform/share.ts";
import { openSource } from "../sources/source.ts";
import type { SqlWorkspace } from "../sql/workspace.ts";
import type { LocalArchive } from "./local-archive.ts";
import type { SourceCache } from "./source-cache.ts";

/** A platform's sessions, replayed here. A session is fetched again only when it has grown. */
export function platformArchive(
  platform: Platform,
  cache: SourceCache,
  workspace: SqlWorkspace,
): LocalArchive {
  const itemOf = (session: string): Promise<SessionItem> => platform.json("GET", route`/sessions/${session}`);
  return {
    bugs: (game) => fetchBugs(platform, game),
    link: (session, options) => shareSession(platform, session, options),
    async sql(query, choice, limits, paths = []) {
      if ("game" in choice) return workspace.ask(query, choice, limits);
      // An agent names the platform's sessions, and never a file.
      return workspace.ask(query, { items: await Promise.all(choice.sources.map(itemOf)), paths }, limits);
    },
    list: (filters) => platform.json("GET", "/sessions", { query: filters }),
    async read(session, work) {
      const { id, segments, live, flags } = await itemOf(session);
      return cache.use(
        `${id} ${segments}`,
        () => openSource(id, { platform }),
        ({ stream, sandbox, build }) => work({ stream, sandbox, build, live, flags }),
      );
    },
  };
}
