import { createWriteStream, rmSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { onExit } from "signal-exit";
import { MB } from "../../room/limits.ts";

const PARTIAL = /^\..*\.(\d+)-\d+\.partial$/;

let started = 0;

/**
 * Writes a file that appears whole or not at all, and gives its size. Its folder is made if need be.
 * Until then the bytes wait in `tempFolder`, which must be on the same disk.
 */
export async function saveStream(
  path: string,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  tempFolder = dirname(path),
): Promise<number> {
  await mkdir(tempFolder, { recursive: true });
  const partial = join(tempFolder, `.${basename(path)}.${process.pid}-${started++}.partial`);
  const forget = onExit(() => rmSync(partial, { force: true }));
  try {
    const file = createWriteStream(partial, { highWaterMark: MB });
    await pipeline(bytes, file);
    await mkdir(dirname(path), { recursive: true });
    await rename(partial, path);
    return file.bytesWritten;
  } finally {
    await rm(partial, { force: true });
    forget();
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Removes the partial files that a killed process left in a folder. */
export async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const pid = PARTIAL.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await rm(join(folder, name), { force: true });
  }
}
