import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { describeRecording } from "../../analysis/query/session-item.ts";
import type { Survey } from "../../analysis/query/survey.ts";
import { suggest } from "../../analysis/query/tags.ts";
import { showValue } from "../../room/engine/values.ts";
import { TickreelError } from "../../room/errors.ts";
import type { SessionFilters, SessionItem } from "../../room/protocol/session.ts";
import { openRecordingFile } from "../sources/recording-file.ts";
import { openSource } from "../sources/source.ts";
import type { SqlWorkspace } from "../sql/workspace.ts";
import type { LocalArchive } from "./local-archive.ts";
import type { SourceCache } from "./source-cache.ts";

interface Listed {
  /** Changes whenever the file does. */
  version: string;
  item: SessionItem & { file: string };
  kinds: Survey["kinds"];
}

async function readListed(file: string, version: string, size = 0): Promise<Listed> {
  const recording = await openRecordingFile(file);
  const { item, kinds } = await describeRecording(recording, size).finally(recording.close);
  return { version, item: { ...item, file }, kinds };
}

function matches({ item, kinds }: Listed, filters: SessionFilters): boolean {
  const { player, event, since = item.startedAt, until = item.startedAt } = filters;
  return (
    (["game", "room", "flagged", "kept"] as const).every(
      (name) => item[name] === (filters[name] ?? item[name]),
    ) &&
    item.build.startsWith(filters.build ?? "") &&
    (player === undefined ||
      Object.entries(item.names).some(
        ([id, name]) => id === player || name.toLowerCase().includes(player.toLowerCase()),
      )) &&
    (event === undefined || kinds.has(event)) &&
    item.startedAt >= since &&
    item.startedAt <= until
  );
}

/** The session with this id, or in this file, or the latest for "last". */
function findListed(all: Listed[], session: string): Listed {
  const found =
    session === "last"
      ? (all.find(({ item }) => item.watchable) ?? all[0])
      : all.find(
          ({ item: { id, file } }) => [id, basename(file)].includes(session) || file === resolve(session),
        );
  if (found) return found;
  const ids = suggest(
    session,
    all.map(({ item }) => item.id),
  );
  throw new TickreelError("not-found", `the files hold no session ${showValue(session)}; they hold ${ids}`);
}

/** The sessions in these files, and no others. A file that is recorded again is read again. */
export async function fileArchive(
  paths: string[],
  cache: SourceCache,
  workspace: SqlWorkspace,
): Promise<LocalArchive> {
  const known = new Map<string, Listed>();

  /** Newest first; of two that began together, the one that was named later. */
  async function listAll(): Promise<Listed[]> {
    for (const file of paths.map((path) => resolve(path))) {
      const stats = await stat(file).catch(() => undefined);
      const version = `${file} ${stats?.size} ${stats?.mtimeMs}`;
      if (known.get(file)?.version !== version) known.set(file, await readListed(file, version, stats?.size));
    }
    return [...known.values()].reverse().sort((a, b) => b.item.startedAt - a.item.startedAt);
  }

  // A file that is not a recording stops the command, where someone will see it.
  await listAll();
  return {
    async list({ limit = Number.POSITIVE_INFINITY, cursor = "0", ...filters }) {
      const found = (await listAll()).filter((listed) => matches(listed, filters));
      const start = Number.parseInt(cursor, 10);
      const sessions = found.slice(start, start + limit).map(({ item }) => item);
      return { sessions, cursor: start + limit < found.length ? `${start + limit}-0` : null };
    },
    async read(session, work) {
      const found = findListed(await listAll(), session);
      return cache.use(found.version, () => openSource(found.item.file), work);
    },
    async sql(query, choice, limits, others = []) {
      const all = await listAll();
      const chosen =
        "game" in choice
          ? all.filter(({ item }) => item.game === choice.game)
          : choice.sources.map((session) => findListed(all, session));
      const sources = [...chosen.map(({ item }) => item.file), ...others];
      if (sources.length === 0)
        throw new TickreelError("not-found", "the files hold no session of that game");
      return workspace.ask(query, { sources }, limits);
    },
  };
}
