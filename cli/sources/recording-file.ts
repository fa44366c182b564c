import { type FileHandle, open } from "node:fs/promises";
import { TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { Recording } from "../../room/recording/file.ts";
import { type ByteSource, sourceOfBytes } from "../../room/recording/gzip.ts";
import { openSkippingRepeatedBuild } from "./repeated-build.ts";

/** An opened recording whose file is to be closed. */
export type RecordingFile = Recording & { close(): Promise<void> };

async function sourceOf(file: FileHandle): Promise<ByteSource> {
  const stats = await file.stat();
  if (stats.isDirectory()) throw new TickreelError("invalid-recording", "this is a folder, not a recording");
  // A pipe can be read only once, and a small file is quicker to read whole.
  if (!stats.isFile() || stats.size <= MB) return sourceOfBytes(await file.readFile());
  return {
    size: stats.size,
    async read(offset, length) {
      const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, offset);
      return buffer.subarray(0, bytesRead);
    },
  };
}

/** Opens a `.tickreel` file, whose segments stay on disk until they are asked for. Errors start with `name`. */
export async function openRecordingFile(path: string, name = path): Promise<RecordingFile> {
  const file = await open(path).catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === "ENOENT"
      ? new TickreelError("not-found", `there is no file ${path}`, { cause })
      : cause;
  });
  try {
    return { ...(await openSkippingRepeatedBuild(await sourceOf(file))), close: () => file.close() };
  } catch (cause) {
    await file.close();
    throw cause instanceof TickreelError
      ? new TickreelError(cause.code, `${name}: ${cause.message}`, { cause })
      : cause;
  }
}
