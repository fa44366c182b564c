import type { Archive } from "../../analysis/mcp/tool.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { type Platform, route } from "../platform/client.ts";
import { openSource } from "../sources/source.ts";
import type { SourceCache } from "./source-cache.ts";

/** A platform's sessions, replayed here. A session is fetched again only when it has grown. */
export function platformArchive(platform: Platform, cache: SourceCache): Archive {
  return {
    list: (filters) => platform.json("GET", "/sessions", { query: filters }),
    async read(session, work) {
      const { id, segments, live, flags } = await platform.json<SessionItem>(
        "GET",
        route`/sessions/${session}`,
      );
      return cache.use(
        `${id} ${segments}`,
        () => openSource(id, { platform }),
        ({ stream, sandbox }) => work({ stream, sandbox, live, flags }),
      );
    },
  };
}
