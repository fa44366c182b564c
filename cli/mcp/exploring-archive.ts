import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Archive } from "../../analysis/mcp/tool.ts";
import { TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import { findingsJson } from "../terminal/findings.ts";
import type { LocalArchive } from "./local-archive.ts";

/** An archive that can also explore a folder, and then answers about what it found. `open` serves a file. */
export function exploringArchive(archive: LocalArchive, open: (file: string) => Promise<Archive>): Archive {
  const finds = new Map<string, { path: string; archive: Archive }>();
  const holderOf = (session: string): Archive => finds.get(session)?.archive ?? archive;
  const read: Archive["read"] = (session, work) => holderOf(session).read(session, work);
  return {
    ...archive,
    read,
    sql(query, choice, limits) {
      if ("game" in choice) return archive.sql(query, choice, limits);
      const sources = choice.sources.filter((session) => !finds.has(session));
      const paths = choice.sources.flatMap((session) => finds.get(session)?.path ?? []);
      return archive.sql(query, { sources }, limits, paths);
    },
    async explore({ from, tick, out = `explored-${randomName()}.tickreel`, ...request }) {
      if (existsSync(out)) throw new TickreelError("invalid-request", `${out} exists; choose another name`);
      const { exploreGame } = await import("../explore/explore-game.ts");
      const explored = await (from === undefined
        ? exploreGame({ ...request, out })
        : read(from, ({ stream, sandbox }) =>
            exploreGame({ ...request, out, from: { stream, sandbox, tick } }),
          ));
      finds.set(explored.session, { path: resolve(out), archive: await open(out) });
      return findingsJson(explored);
    },
  };
}
