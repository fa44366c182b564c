import pLimit from "p-limit";
import type { Source } from "../sources/source.ts";

/** Each may hold a runtime of its own. Two are enough to compare one session with another. */
const MAX_OPEN_SOURCES = 2;

/** Keeps the latest sources open, so that only the first question about a session pays for reading all of it. */
export class SourceCache {
  readonly #sources = new Map<string, Source>();
  readonly #inTurn = pLimit(1);

  /** `version` changes whenever the source does. Uses take turns, so none finds its source closed under it. */
  use<T>(version: string, open: () => Promise<Source>, work: (source: Source) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const source = this.#sources.get(version) ?? (await open());
      this.#sources.delete(version);
      this.#sources.set(version, source);
      for (const stale of [...this.#sources.keys()].slice(0, -MAX_OPEN_SOURCES)) await this.#drop(stale);
      return work(source);
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      for (const version of [...this.#sources.keys()]) await this.#drop(version);
    });
  }

  async #drop(version: string): Promise<void> {
    const source = this.#sources.get(version);
    this.#sources.delete(version);
    await source?.close();
  }
}
