import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { chooseSandbox } from "../../recorder/sandbox.ts";
import { NAME_PATTERN } from "../../room/names.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import type { Recording } from "../../room/recording/file.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { formatBytes } from "../../room/units.ts";
import { saveStream } from "../files/save-stream.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import type { PlatformOptions } from "../terminal/options.ts";
import { startProgress } from "../terminal/output.ts";
import { openRecordingFile } from "./recording-file.ts";
import { SandboxCache, type Sandboxes } from "./sandbox-cache.ts";

export interface SourceOptions extends PlatformOptions {
  /** Whose session `last` means. */
  game?: string;
  /** A client to use instead of the one that the flags name. It is left open. */
  platform?: Platform;
}

/** A session as a file on this computer. */
export interface LocalFile {
  path: string;
  /** What messages call it. */
  name: string;
  /** It is still being played, so it has no final segment yet. */
  live: boolean;
}

/** A session that is ready to replay, wherever it came from. */
export interface Source extends Recording, Pick<LocalFile, "live"> {
  sandbox: Sandbox;
  close(): Promise<void>;
}

/** Whether a `<source>` means a file. What could be either is a file if there is one. */
export function isFile(source: string): boolean {
  if (!NAME_PATTERN.test(source)) return true;
  return source !== "last" && statSync(source, { throwIfNoEntry: false })?.isFile() === true;
}

/** Saves a platform's session as a `.tickreel` file. */
export async function downloadSession(
  platform: Platform,
  session: string,
  path: string,
  game?: string,
): Promise<{ item: SessionItem; bytes: number }> {
  const item = await platform.json<SessionItem>("GET", route`/sessions/${session}`, { query: { game } });
  const progress = startProgress();
  async function* counting({ body }: Response): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of body ?? []) {
      received += chunk.length;
      progress.show(`Fetching session ${item.id}: ${formatBytes(received)}`);
      yield chunk;
    }
  }
  const save = (response: Response): Promise<number> => saveStream(path, counting(response));
  const bytes = await platform
    .request("GET", route`/sessions/${item.id}/recording`, {}, save)
    .finally(progress.done);
  return { item, bytes };
}

/** Hands `work` a `<source>` as a file. A platform's session is downloaded for as long as `work` runs. */
export async function useLocalFile<T>(
  source: string,
  { platform, game, ...flags }: SourceOptions,
  work: (file: LocalFile) => Promise<T>,
): Promise<T> {
  if (isFile(source)) return work({ path: source, name: source, live: false });
  return useDownload((path) => {
    const download = (from: Platform): ReturnType<typeof downloadSession> =>
      downloadSession(from, source, path, game);
    return platform ? download(platform) : usePlatform(flags, download);
  }, work);
}

/** Hands `work` a platform's session as a file, which is then removed however the command ends. */
export async function useDownload<T>(
  download: (path: string) => Promise<{ item: SessionItem }>,
  work: (file: LocalFile) => Promise<T>,
): Promise<T> {
  const path = join(tmpdir(), `${randomUUID()}.tickreel`);
  const remove = (): void => rmSync(path, { force: true });
  const forget = onExit(remove);
  try {
    const { item } = await download(path);
    return await work({ path, name: `session ${item.id}`, live: item.live });
  } finally {
    remove();
    forget();
  }
}

/** Opens a file for replay. With `shared`, its sandbox comes from there, and outlives it. */
export async function openFile({ path, name, live }: LocalFile, shared?: Sandboxes): Promise<Source> {
  const recording = await openRecordingFile(path, name);
  const own = new SandboxCache();
  async function close(): Promise<void> {
    await Promise.all([recording.close(), own.close()]);
  }
  try {
    const sandbox = await chooseSandbox(recording.stream, recording.build, (build) =>
      (shared ?? own).sandboxOf(build),
    );
    return { ...recording, sandbox, live, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Opens a `<source>`: a session's id, `last`, or a file. Close it when done. */
export function openSource(source: string, options: SourceOptions = {}): Promise<Source> {
  // An open file can still be read once it has been removed.
  return useLocalFile(source, options, (file) => openFile(file));
}

/** Runs `work` on a source that is being opened, and closes it. */
export async function useOpened<T>(
  opening: Promise<Source>,
  work: (opened: Source) => Promise<T>,
): Promise<T> {
  const opened = await opening;
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

/** Runs `work` on a `<source>`, and closes it. */
export function useSource<T>(
  source: string,
  options: SourceOptions,
  work: (opened: Source) => Promise<T>,
): Promise<T> {
  return useOpened(openSource(source, options), work);
}
