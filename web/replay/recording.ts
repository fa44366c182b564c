import type { OpenSession } from "../../analysis/query/reader.ts";
import type { ViewFiles } from "../../client/mount/messages.ts";
import { TickreelError } from "../../room/errors.ts";
import { giveWay } from "../../room/give-way.ts";
import { type SessionItem, sessionItemSchema } from "../../room/protocol/session.ts";
import { openRecording, type Recording } from "../../room/recording/file.ts";
import type { Stream } from "../../room/recording/stream.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { ask, request, sessionPath } from "../platform.ts";
import { frameSandbox } from "./frame-sandbox.ts";

/** The longest that reading may hold the page's thread. */
const SLICE_MS = 8;

/** A session on the platform, which may be `last`, or a file on the reader's disk. */
export type ReplaySource = { session: string; game: string | undefined } | { file: File };

/** A recording that is ready to be watched. */
export interface Replay extends OpenSession {
  recording: Recording;
  /** The size of the recording. */
  bytes: number;
  /** Aborts when the viewer leaves this replay. */
  closed: AbortSignal;
  files: ViewFiles;
  /** The platform's entry for the session. A file has none. */
  item: SessionItem | undefined;
  /** Places of the recording that could not be read. A cut end counts as one. */
  damagedPlaces: number;
  /** For work that passes over the whole session, so that a seek never waits behind it. */
  background: OpenSession;
}

/** The same stream, but a long pass over it leaves the page time to draw and to seek. */
export function yielding(stream: Stream, signal: AbortSignal): Stream {
  let restedAtMs = performance.now();
  const rest = async (): Promise<void> => {
    signal.throwIfAborted();
    if (performance.now() - restedAtMs < SLICE_MS || document.hidden) return;
    await giveWay();
    restedAtMs = performance.now();
  };
  return {
    ...stream,
    segment: (seq) => rest().then(() => stream.segment(seq)),
    async *tracks() {
      for await (const track of stream.tracks()) yield rest().then(() => track);
    },
  };
}

async function openSandbox({ stream, build }: Recording, signal: AbortSignal): Promise<Sandbox> {
  if (build) return frameSandbox(build, signal);
  // A build brings its own engine, so the page fetches one only for a session that has none.
  return (await import("../../recorder/sandbox.ts")).sandboxWithoutBuild(stream);
}

async function read(source: ReplaySource): Promise<{ body: Blob | Response; item?: SessionItem }> {
  if ("file" in source) return { body: source.file };
  const query = { game: source.session === "last" ? source.game : undefined };
  const item = await ask(sessionItemSchema, sessionPath(source.session), { query });
  if (!item.watchable) {
    throw new TickreelError(
      "not-watchable",
      `session ${item.id} is not watchable yet: a keyframe or its build has still to arrive`,
    );
  }
  return { item, body: await request(sessionPath(item.id, "/recording")) };
}

/** Reads a recording and starts its build, which runs until `signal` aborts. */
export async function openReplay(source: ReplaySource, signal: AbortSignal): Promise<Replay> {
  const { body, item } = await read(source);
  const file = new Uint8Array(await body.arrayBuffer());
  const recording = await openRecording(file);
  const { stream, damagedPlaces } = recording;
  const [sandbox, second] = await Promise.all([
    openSandbox(recording, signal),
    openSandbox(recording, signal),
  ]);
  const { view = null, assets = {} } = recording.build ?? {};
  const files = { view, assets, description: sandbox.info.description };
  const live = item?.live ?? false;
  const background = { stream: yielding(stream, signal), sandbox: second, live };
  return {
    recording,
    bytes: file.length,
    closed: signal,
    stream,
    sandbox,
    live,
    files,
    item,
    damagedPlaces,
    background,
  };
}
