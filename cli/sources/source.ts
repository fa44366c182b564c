import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { observedSandbox } from "../../recorder/sandbox.ts";
import { TickreelError } from "../../room/errors.ts";
import { NAME_PATTERN } from "../../room/names.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import type { Recording } from "../../room/recording/file.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { formatBytes } from "../../room/units.ts";
import { saveStream } from "../files/save-stream.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import type { PlatformOptions } from "../terminal/options.ts";
import { startProgress } from "../terminal/output.ts";
import { openRecordingFile, type RecordingFile } from "./recording-file.ts";

export interface SourceOptions extends PlatformOptions {
  /** Whose session `last` means. */
  game?: string;
  /** A client to use instead of the one that the flags name. It is left open. */
  platform?: Platform;
}

/** A session that is ready to replay, wherever it came from. */
export interface Source extends Recording {
  sandbox: Sandbox;
  /** It is still being played, so it has no final segment yet. */
  live: boolean;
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

async function fetchRecording(
  platform: Platform,
  session: string,
  game?: string,
): Promise<RecordingFile & { live: boolean }> {
  const path = join(tmpdir(), `${randomUUID()}.tickreel`);
  try {
    const { item } = await downloadSession(platform, session, path, game);
    return { ...(await openRecordingFile(path, `session ${item.id}`)), live: item.live };
  } finally {
    // An open file can still be read, and this way nothing is left however the command ends.
    await rm(path, { force: true });
  }
}

/** The build is not the user's own, so it runs in workerd. That starts at the first call, which some commands never make. */
function deferredSandbox(build: Build): Sandbox & { close(): Promise<void> } {
  let started: Promise<Sandbox & { close(): Promise<void> }> | undefined;
  function start(): Promise<Sandbox> {
    started ??= import("../sandbox/workerd.ts").then(({ workerdSandbox }) => workerdSandbox(build));
    return started;
  }
  return {
    info: build.info,
    create: async (seed) => (await start()).create(seed),
    restore: async (snapshot) => (await start()).restore(snapshot),
    traceSetup: async (seed) => (await start()).traceSetup(seed),
    // One that failed to start has told its caller so.
    close: async () => (await started?.catch(() => undefined))?.close(),
  };
}

async function sandboxOf({ build, stream }: Recording): Promise<Sandbox & { close?(): Promise<void> }> {
  if (build) return deferredSandbox(build);
  const { session, build: hash } = stream.header;
  if (hash === OBSERVED_BUILD) return observedSandbox(stream);
  const message = `session ${session} cannot be replayed: its build ${hash.slice(0, 8)} is missing or damaged`;
  throw new TickreelError("build-missing", message);
}

function findRecording(
  source: string,
  { platform, game, ...flags }: SourceOptions,
): Promise<RecordingFile & { live?: boolean }> {
  if (isFile(source)) return openRecordingFile(source);
  return platform
    ? fetchRecording(platform, source, game)
    : usePlatform(flags, (own) => fetchRecording(own, source, game));
}

/** Opens a `<source>`: a session's id, `last`, or a file. Close it when done. */
export async function openSource(source: string, options: SourceOptions = {}): Promise<Source> {
  const recording = await findRecording(source, options);
  try {
    const sandbox = await sandboxOf(recording);
    const close = async (): Promise<void> => void (await Promise.all([sandbox.close?.(), recording.close()]));
    return { live: false, ...recording, sandbox, close };
  } catch (error) {
    await recording.close();
    throw error;
  }
}

/** Runs `work` on a `<source>`, and closes it. */
export async function useSource<T>(
  source: string,
  options: SourceOptions,
  work: (opened: Source) => Promise<T>,
): Promise<T> {
  const opened = await openSource(source, options);
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}
