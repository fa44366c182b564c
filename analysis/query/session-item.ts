import type { SessionItem } from "../../room/protocol/session.ts";
import type { Recording } from "../../room/recording/file.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { coverageOf } from "../../room/recording/stream.ts";
import { type Survey, surveyOf } from "./survey.ts";
import { extentOf } from "./time.ts";

/** Describes a recording of so many bytes as a platform would list it, and counts the kinds of entry in its log. */
export async function describeRecording(
  { manifest, stream, build }: Recording,
  bytes: number,
): Promise<{ item: SessionItem; kinds: Survey["kinds"] }> {
  const { players, inputCount, flags, kinds, result } = await surveyOf(stream);
  const { session: id, startedAt, tickRate, build: hash, continues = null } = stream.header;
  const { fromTick: startTick, toTick: endTick } = extentOf(stream);
  const { stretches, gaps, complete } = coverageOf(stream);
  let trackSegments = 0;
  for await (const _track of stream.tracks()) trackSegments += 1;
  const item = {
    ...{ id, game: stream.game, room: manifest.room ?? id, startedAt, startTick, endTick, tickRate },
    durationMs: Math.round(((endTick - startTick) * 1000) / tickRate),
    players: [...players.keys()],
    names: Object.fromEntries(players),
    inputs: inputCount,
    segments: stream.index.length,
    trackSegments,
    bytes,
    watchable: stretches.length > 0 && (build !== undefined || hash === OBSERVED_BUILD),
    ...{ live: false, kept: false, complete, flagged: flags.length > 0, flags, gaps, tracks: [] },
    ...{ build: hash, git: build?.info.git ?? null, continues, result },
  };
  return { item, kinds };
}
