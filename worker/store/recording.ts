import { manifestLine, trackCutsLine } from "../../room/recording/lines.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { Env } from "../env.ts";
import { isBuildDamage, openBuild } from "./builds.ts";
import type { SizedBytes } from "./bytes.ts";
import type { Session } from "./sessions.ts";
import { openStream } from "./stream.ts";

/** A build as a recording's line. Resolves to nothing when it is missing or damaged, and the file goes without. */
async function zipBuild(env: Env, hash: string): Promise<Uint8Array | undefined> {
  const encoder = new TextEncoder();
  // The runtime's own gzip is several times as fast as `gzipMember`, and a build may be 24 MB.
  const { writable, readable } = new CompressionStream("gzip");
  const zipped = new Response(readable).arrayBuffer();
  const writer = writable.getWriter();
  let isWhole = false;
  try {
    const build = await openBuild(env, hash);
    await writer.write(encoder.encode(`{"build":"${hash}","contents":`));
    for await (const chunk of build?.bytes ?? []) await writer.write(chunk);
    await writer.write(encoder.encode("}\n"));
    isWhole = build !== undefined;
  } catch (error) {
    if (!isBuildDamage(error)) throw error;
  } finally {
    await writer.close();
  }
  return isWhole ? new Uint8Array(await zipped) : undefined;
}

/** A session's `.tickreel` file. Its pieces are stored zipped, so they are passed on as they are. */
export async function recordingOf(env: Env, session: Session): Promise<SizedBytes> {
  const { id, game, room, header } = session;
  const [stream, build] = await Promise.all([
    openStream(env, session),
    header.build === OBSERVED_BUILD ? undefined : zipBuild(env, header.build),
  ]);
  const manifest = manifestLine({ game, session: id, room });
  const cuts = stream.trackCuts.length > 0 ? trackCutsLine(stream.trackCuts) : undefined;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield manifest;
    if (build) yield build;
    yield* stream.members();
    if (cuts) yield cuts;
  }
  return { size: manifest.length + (build?.length ?? 0) + stream.size + (cuts?.length ?? 0), bytes: bytes() };
}
