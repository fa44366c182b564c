import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import type { QueryResult, ResultLimits, SessionChoice } from "../../analysis/sql/query.ts";
import { replayedTablesOf } from "../../analysis/sql/text.ts";
import type { TableName } from "../../analysis/table/names.ts";
import { TickreelError } from "../../room/errors.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import {
  type DatasetEntry,
  fileEntry,
  SESSIONS_FILE,
  sessionEntry,
  updateDataset,
} from "../export/dataset.ts";
import { tablePath } from "../export/dataset-files.ts";
import { type Platform, route } from "../platform/client.ts";
import { isFolder, recordingsIn, sessionsOf } from "../sources/find-sessions.ts";
import { isFile } from "../sources/source.ts";
import { startProgress } from "../terminal/output.ts";
import type { TableFiles } from "./database.ts";
import { isDataset, readDataset } from "./dataset.ts";
import { runLocally } from "./run.ts";

/** The tables of a query, and whatever makes them differ from what was played. */
export interface BuiltTables {
  tables: TableFiles;
  warnings: string[];
  /** How many sessions could not be read. Each is named in a warning. */
  leftOut: number;
}

/** A choice of sessions, or the very ones. */
type Choice = SessionChoice | { items: SessionItem[]; paths: string[] };

/** Answers queries about sessions. Their tables are a dataset in a temporary folder, which lasts until `close`. */
export class SqlWorkspace {
  readonly #platform: Platform;
  readonly #folder = join(tmpdir(), `tickreel-sql-${randomUUID()}`);
  readonly #forget = onExit(() => this.#empty());
  readonly #inTurn = pLimit(1);
  /** The recordings that the folder's tables are of. A file that is written again may keep its session's id. */
  #fileVersions = "";

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  ask(
    query: string,
    choice: Choice,
    limits: ResultLimits & { seconds?: number },
  ): Promise<BuiltTables & { result: QueryResult }> {
    return this.#inTurn(() => runLocally(query, () => this.#build(choice, query), limits));
  }

  close(): void {
    this.#empty();
    this.#forget();
  }

  #empty(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #find(choice: Choice): Promise<{ items: SessionItem[]; paths: string[] }> {
    if ("game" in choice)
      return { items: await sessionsOf(this.#platform, choice.game, choice.since), paths: [] };
    if ("items" in choice)
      return {
        items: [...new Map(choice.items.map((item) => [item.id, item])).values()],
        paths: [...new Set(choice.paths)],
      };
    const [items, paths] = [new Map<string, SessionItem>(), new Map<string, string>()];
    for (const source of choice.sources) {
      if (source !== "last" && isFolder(source)) {
        for (const path of recordingsIn(source)) paths.set(resolve(path), path);
      } else if (isFile(source)) paths.set(resolve(source), source);
      else {
        const item = await this.#platform.json<SessionItem>("GET", route`/sessions/${source}`);
        items.set(item.id, item);
      }
    }
    return { items: [...items.values()], paths: [...paths.values()] };
  }

  async #build(choice: Choice, query: string): Promise<BuiltTables> {
    const [only, ...others] = "sources" in choice ? choice.sources : [];
    if (only !== undefined && others.length === 0 && isDataset(only)) return readDataset(only, query);

    const named = replayedTablesOf(query);
    const { items, paths } = await this.#find(choice);
    const versions = JSON.stringify(
      paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs]),
    );
    if (versions !== this.#fileVersions) this.#empty();
    this.#fileVersions = versions;

    // Only a table's replay tells whether a session is faithful.
    const settings = {
      out: this.#folder,
      tables: named.length > 0 ? named : (["events"] satisfies TableName[]),
    };
    const [found, errors] = [new Map<string, SessionItem>(), [] as unknown[]];
    const noting = ({ name, update }: DatasetEntry): DatasetEntry => ({
      name,
      async update(write) {
        try {
          const exported = await update(write);
          found.set(exported.item.id, exported.item);
          return exported;
        } catch (error) {
          errors.push(error);
          throw error;
        }
      },
    });
    const entries = [
      ...items.map((item) => sessionEntry(this.#platform, item, settings)),
      ...paths.map(fileEntry),
    ];
    const progress = startProgress();
    const onProgress = (done: number, total: number): void => progress.show(`Session ${done} of ${total}`);
    const { failed, warnings } = await updateDataset(entries.map(noting), {
      ...settings,
      onProgress,
    }).finally(progress.done);
    const watchable = [...found.values()].filter((item) => item.watchable);
    if (watchable.length === 0) throw errors[0] ?? noSessions(choice, found.size);
    const filesOf = (table: TableName): string[] =>
      watchable
        .toSorted((a, b) => a.startedAt - b.startedAt)
        .map((item) => relative(this.#folder, tablePath(this.#folder, table, item)));
    const files = {
      sessions: [SESSIONS_FILE],
      ...Object.fromEntries(named.map((table) => [table, filesOf(table)])),
    };
    return {
      tables: { folder: this.#folder, files, sessions: [...found.keys()] },
      warnings: [...warnings, ...failed.map(({ session, message }) => `${session} is left out: ${message}`)],
      leftOut: failed.length,
    };
  }
}

function noSessions(choice: Choice, unwatchable: number): TickreelError {
  if (unwatchable > 0 || !("game" in choice))
    return new TickreelError(
      "not-watchable",
      "there are no tables yet, since a build or a first keyframe has not arrived",
    );
  const when = choice.since === undefined ? "" : " since then";
  return new TickreelError(
    "not-found",
    `the game ${choice.game} has no sessions${when}; \`tickreel sessions\` lists them all`,
  );
}
