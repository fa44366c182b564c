import { appendFileSync, closeSync, ftruncateSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { segmentLine } from "../room/recording/lines.ts";
import type { Delivery, Sink } from "../room/recording/sink.ts";
import { openingLines } from "./memory-sink.ts";
import { packSegment } from "./pack-segment.ts";

/** Node's own gzip works on another thread, so the game's does not wait for it. */
const compress = promisify(gzip);

/** All sinks share one listener on the process, since Node warns of more than ten. */
const exitListeners = new Set<(code: number) => void>();
let exiting = false;

function runExitListeners(code: number): void {
  exiting = true;
  for (const listener of exitListeners) listener(code);
}

function onExit(listener: (code: number) => void): () => void {
  if (exitListeners.size === 0) process.on("exit", runExitListeners);
  exitListeners.add(listener);
  return () => {
    exitListeners.delete(listener);
    if (exitListeners.size === 0) process.off("exit", runExitListeners);
  };
}

/** Writes after the first `size` bytes. It is synchronous, so that no write is half done when the process exits. */
function writeAfter(path: string, size: number, bytes: Uint8Array): void {
  if (size === 0) mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a");
  try {
    // A write that failed may have left part of its line.
    ftruncateSync(file, size);
    appendFileSync(file, bytes);
  } finally {
    closeSync(file);
  }
}

/**
 * A sink that writes a `.tickreel` file, a segment at a time, and whatever is left when the process exits or crashes.
 * Later sessions go beside the first, as `name-2.tickreel` and so on. In a folder, each is `<session>.tickreel`.
 */
export function fileSink(path: string | URL): Sink {
  const given = path instanceof URL ? fileURLToPath(path) : path;
  const target = resolve(given);
  const files = new Map<string, { path: string; size: number }>();

  function pathOf(session: string, count: number): string {
    const isFolder = /[\\/]$/.test(given) || statSync(target, { throwIfNoEntry: false })?.isDirectory();
    if (isFolder) return join(target, `${session}.tickreel`);
    const extension = extname(target);
    return count === 1 ? target : `${target.slice(0, target.length - extension.length)}-${count}${extension}`;
  }

  function append(delivery: Delivery, line: Uint8Array, file: { path: string; size: number }): void {
    const bytes = Buffer.concat(file.size === 0 ? [...openingLines(delivery), line] : [line]);
    writeAfter(file.path, file.size, bytes);
    file.size += bytes.length;
  }

  return {
    onExit,
    write(delivery, abandoned): Promise<void> | void {
      const { session } = delivery.segment.header;
      const file = files.get(session) ?? { path: pathOf(session, files.size + 1), size: 0 };
      files.set(session, file);
      if (exiting) return append(delivery, segmentLine(delivery.segment), file);
      return packSegment(delivery.segment)
        .then((packed) => compress(`${JSON.stringify(packed)}\n`))
        .then((line) => {
          if (!abandoned?.aborted) append(delivery, line, file);
        });
    },
  };
}
