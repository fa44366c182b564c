import { manifestLine, trackCutsLine } from "../../room/recording/lines.ts";
import type { Env } from "../env.ts";
import { openBuildFile } from "./builds.ts";
import type { StoredStream } from "./stream.ts";

/** A session's `.tickreel` file. Its lines are stored zipped, so they are passed on as they are. */
export async function* recordingOf(env: Env, stream: StoredStream): AsyncGenerator<Uint8Array> {
  const { id, game, room, header } = stream.session;
  yield manifestLine({ game, session: id, room });
  yield* (await openBuildFile(env, header.build, "line")) ?? [];
  yield* stream.members();
  if (stream.trackCuts.length > 0) yield trackCutsLine(stream.trackCuts);
}
