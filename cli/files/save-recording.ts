import { countInputs } from "../../room/abi/cue.ts";
import type { Failure } from "../../room/abi/entry.ts";
import { type Manifest, recordingLines, textLine } from "../../room/recording/lines.ts";
import type { Segment } from "../../room/recording/segment.ts";
import type { TrackSegment } from "../../room/recording/track.ts";
import { MAX_FAILURES } from "../../room/replay/check.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { saveStream } from "./save-stream.ts";

/** What goes into a `.tickreel` file. */
export interface RecordingContents {
  manifest: Omit<Manifest, "format">;
  build: Build | undefined;
  segments: AsyncIterable<Segment> | Iterable<Segment>;
  tracks?: AsyncIterable<TrackSegment>;
}

/** What a saved recording holds. */
export interface SavedRecording {
  toTick: number;
  inputs: number;
  bytes: number;
  /** The first `MAX_FAILURES`. */
  failures: Failure[];
  /** Whether any failure comes from the inputs. One that is stored as a cue does not. */
  shrinkable: boolean;
}

/** Writes a recording as its segments are made, and sums it up. */
export async function saveRecording(
  path: string,
  { manifest, build, segments, tracks }: RecordingContents,
  onTick?: (tick: number) => void,
): Promise<SavedRecording> {
  const saved: SavedRecording = { toTick: 0, inputs: 0, bytes: 0, failures: [], shrinkable: false };

  async function* counting(): AsyncGenerator<Segment> {
    for await (const segment of segments) {
      const { header, cues, failures } = segment;
      saved.toTick = header.endTick;
      saved.inputs += countInputs(cues);
      saved.failures.push(...failures.slice(0, MAX_FAILURES - saved.failures.length));
      saved.shrinkable ||= failures.length > cues.filter(({ type }) => type === "fault").length;
      onTick?.(saved.toTick);
      yield segment;
    }
  }
  async function* lines(): AsyncGenerator<Uint8Array> {
    yield* recordingLines(manifest, build, counting());
    for await (const track of tracks ?? []) yield textLine(JSON.stringify(track));
  }

  saved.bytes = await saveStream(path, lines());
  return saved;
}
