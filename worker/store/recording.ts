import { manifestLine, trackCutsLine } from "../../room/recording/lines.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { Env } from "../env.ts";
import { isBuildDamage, openBuild, readSource } from "./builds.ts";
import type { SizedBytes } from "./bytes.ts";
import type { Session } from "./sessions.ts";
import { openStream } from "./stream.ts";

/** The line of a build or of a source, under its hash. */
async function zipLine(
  name: "build" | "source",
  hash: string,
  contents: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<Uint8Array> {
  const encoder = new TextEncoder();
  // The runtime's own gzip is several times as fast as `gzipMember`, and a build may be 24 MB.
  const { writable, readable } = new CompressionStream("gzip");
  const zipped = new Response(readable).arrayBuffer();
  const writer = writable.getWriter();
  try {
    await writer.write(encoder.encode(`{"${name}":"${hash}","contents":`));
    for await (const chunk of contents) await writer.write(chunk);
    await writer.write(encoder.encode("}\n"));
  } finally {
    await writer.close();
  }
  return new Uint8Array(await zipped);
}

/** A build as a recording's lines. There are none when it is missing or damaged, and the file goes without. */
async function zipBuild(env: Env, hash: string, withSource: boolean): Promise<Uint8Array[]> {
  try {
    const build = await openBuild(env, hash);
    if (!build) return [];
    const line = await zipLine("build", hash, build.bytes);
    const source = withSource && (await readSource(env, hash));
    return source ? [line, await zipLine("source", source.hash, [source.bytes])] : [line];
  } catch (error) {
    if (isBuildDamage(error)) return [];
    throw error;
  }
}

/** A session's `.tickreel` file. Its pieces are stored zipped, so they are passed on as they are. */
export async function recordingOf(
  env: Env,
  session: Session,
  { withSource }: { withSource: boolean },
): Promise<SizedBytes> {
  const { id, game, room, header } = session;
  const [stream, build] = await Promise.all([
    openStream(env, session),
    header.build === OBSERVED_BUILD ? [] : zipBuild(env, header.build, withSource),
  ]);
  const manifest = manifestLine({ game, session: id, room });
  const cuts = stream.trackCuts.length > 0 ? trackCutsLine(stream.trackCuts) : undefined;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield manifest;
    yield* build;
    yield* stream.members();
    if (cuts) yield cuts;
  }
  const buildSize = build.reduce((sum, line) => sum + line.length, 0);
  return { size: manifest.length + buildSize + stream.size + (cuts?.length ?? 0), bytes: bytes() };
}
