import { once } from "node:events";
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type FSWatcher, watch } from "chokidar";
import pLimit from "p-limit";
import { messageOf } from "../../room/errors.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { buildGame } from "../bundler/build-game.ts";
import { ENGINE_FOLDER } from "../bundler/engine.ts";
import { warn } from "../terminal/output.ts";

/** Editors save in several steps, and chokidar reports one change of a file in 50 ms. */
const SETTLE_MS = 60;

/** The games to run when none is named: this folder, or else those under `games/`. */
export async function findGameFolders(): Promise<string[]> {
  const isGame = (folder: string): boolean =>
    ["game.ts", "game.js"].some((file) => existsSync(join(folder, file)));
  if (isGame(".")) return ["."];
  const names = existsSync("games") ? await readdir("games") : [];
  return names.map((name) => join("games", name)).filter(isGame);
}

/** What makes two builds differ. It leaves out the git stamp, which changes when any file in the repository does. */
function contentsOf({ code, wasm, view, assets }: Build): unknown[] {
  return [code, wasm, view, assets];
}

/** A game's folder, and its last good build. */
export class LocalGame {
  readonly folder: string;
  build: Build;
  readonly #read: Set<string>;
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;
  readonly #rebuilds = pLimit(1);
  #load: ((build: Build) => Promise<void>) | undefined;
  #complaint: string | undefined;

  private constructor(folder: string, build: Build, read: Set<string>) {
    this.folder = folder;
    this.build = build;
    this.#read = read;
  }

  static async open(folder: string): Promise<LocalGame> {
    const read = new Set<string>();
    return new LocalGame(folder, await buildGame(folder, { onRead: (path) => read.add(path) }), read);
  }

  get slug(): string {
    return this.build.info.description.name;
  }

  /** Calls `load` with each build that differs from the last, one at a time. */
  async watch(load: (build: Build) => Promise<void>): Promise<void> {
    this.#load = load;
    const root = resolve(this.folder);
    const ignored = (path: string): boolean =>
      relative(root, path)
        .split(sep)
        .some((part) => part === "node_modules" || /^\.[^.]/.test(part));
    this.#watcher = watch(root, { ignored, ignoreInitial: true });
    this.#watcher.on("error", (error) =>
      warn(`Saves in ${this.folder} may go unnoticed: ${messageOf(error)}`),
    );
    this.#watcher.on("all", () => this.refresh());
    await once(this.#watcher, "ready").catch(() => {});
    this.#watchImports();
    // For a save made while the platform was starting.
    this.refresh();
  }

  /** Builds again shortly, as after a save. */
  refresh(): void {
    const load = this.#load;
    if (!load) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#rebuilds(() => this.#rebuild(load)), SETTLE_MS);
  }

  async close(): Promise<void> {
    this.#load = undefined;
    clearTimeout(this.#timer);
    await this.#watcher?.close();
    await this.#rebuilds(() => {});
  }

  /** The author's files outside the folder. */
  #watchImports(): void {
    const root = resolve(this.folder) + sep;
    if (this.#watcher?.closed) return;
    this.#watcher?.add(
      [...this.#read].filter((path) => !path.startsWith(root) && !path.startsWith(ENGINE_FOLDER)),
    );
    this.#read.clear();
  }

  async #rebuild(load: (build: Build) => Promise<void>): Promise<void> {
    try {
      const build = await buildGame(this.folder, { onRead: (path) => this.#read.add(path) });
      if (!isDeepStrictEqual(contentsOf(build), contentsOf(this.build))) {
        await load(build);
        this.build = build;
      } else if (this.#complaint) warn(`${this.slug} builds again, and is as it was.`);
      this.#complaint = undefined;
    } catch (error) {
      const complaint = `${this.slug} was not reloaded, and runs on as it was: ${messageOf(error)}`;
      if (complaint !== this.#complaint) warn(...complaint.split("\n"));
      this.#complaint = complaint;
    }
    this.#watchImports();
  }
}
