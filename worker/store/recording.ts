import { manifestLine, trackCutsLine } from "../../room/recording/lines.ts";
import type { Env } from "../env.ts";
import { openBuildFile } from "./builds.ts";
import type { Session } from "./sessions.ts";
import { openStream } from "./stream.ts";

/** A session's `.tickreel` file. Its lines are stored zipped, so they are passed on as they are. */
export async function recordingOf(
  env: Env,
  session: Session,
): Promise<{ size: number; bytes: AsyncGenerator<Uint8Array> }> {
  const { id, game, room, header } = session;
  const stream = await openStream(env, session);
  const build = await openBuildFile(env, header.build, "line");
  const manifest = manifestLine({ game, session: id, room });
  const cuts = stream.trackCuts.length > 0 ? trackCutsLine(stream.trackCuts) : undefined;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield manifest;
    if (build) yield* build.body;
    yield* stream.members();
    if (cuts) yield cuts;
  }
  return { size: manifest.length + (build?.size ?? 0) + stream.size + (cuts?.length ?? 0), bytes: bytes() };
}
