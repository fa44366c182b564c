import { mkdir, open, stat } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Sink } from "../room/recording/sink.ts";
import { openingLines } from "./memory-sink.ts";
import { packSegment } from "./pack-segment.ts";

/** Node's own gzip works on another thread, so the game's does not wait for it. */
const compress = promisify(gzip);

/**
 * A sink that writes a `.tickreel` file, a segment at a time, so that a crash leaves a file that still opens.
 * Later sessions go beside the first, as `name-2.tickreel` and so on. In a folder, each is `<session>.tickreel`.
 */
export function fileSink(path: string | URL): Sink {
  const given = path instanceof URL ? fileURLToPath(path) : path;
  const target = resolve(given);
  const files = new Map<string, { path: Promise<string>; size: number }>();

  async function pathOf(session: string, count: number): Promise<string> {
    const isFolder = /[\\/]$/.test(given) || (await stat(target).catch(() => null))?.isDirectory();
    if (isFolder) return join(target, `${session}.tickreel`);
    const extension = extname(target);
    return count === 1 ? target : `${target.slice(0, target.length - extension.length)}-${count}${extension}`;
  }

  return {
    async write(delivery): Promise<void> {
      const { session } = delivery.segment.header;
      const file = files.get(session) ?? { path: pathOf(session, files.size + 1), size: 0 };
      files.set(session, file);
      const line = await compress(`${JSON.stringify(await packSegment(delivery.segment))}\n`);
      const isNew = file.size === 0;
      const bytes = Buffer.concat(isNew ? [...openingLines(delivery), line] : [line]);
      if (isNew) await mkdir(dirname(await file.path), { recursive: true });
      const handle = await open(await file.path, "a");
      try {
        // A write that failed may have left part of its line.
        await handle.truncate(file.size);
        await handle.appendFile(bytes);
      } finally {
        await handle.close();
      }
      file.size += bytes.length;
    },
  };
}
