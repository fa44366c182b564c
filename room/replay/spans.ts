/* Groups a session's segments into the spans that `verify` plays, since a call into a sandbox costs more than a few ticks. */

import type { Cue } from "../abi/cue.ts";
import type { Checksum } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { readSegments, type Stream } from "../recording/stream.ts";

/** A span grows no further once it has this many cues or entity-ticks, so that one call stays small and short. */
const MAX_CUES = 5000;
const MAX_ENTITY_TICKS = 50_000;
const MAX_SEGMENTS = 12;

/** Consecutive ticks that are played in one call. */
export interface Span {
  startTick: number;
  endTick: number;
  cues: Cue[];
  /** The recorded checksums, the keyframe's among them. */
  checksums: Checksum[];
  /** Whether a restored run begins at `startTick`. */
  restores: boolean;
  keyframe?: Snapshot;
}

function halve(span: Span): Span[] {
  const middle = Math.floor((span.startTick + span.endTick) / 2);
  const part = (keep: (tick: number) => boolean): Pick<Span, "cues" | "checksums"> => ({
    cues: span.cues.filter(({ tick }) => keep(tick)),
    checksums: span.checksums.filter(({ tick }) => keep(tick)),
  });
  return [
    { ...span, endTick: middle, ...part((tick) => tick <= middle) },
    { startTick: middle, endTick: span.endTick, restores: true, ...part((tick) => tick > middle) },
  ];
}

/** The spans of an undamaged session. Each keyframe starts one, and so does the middle of a session that has only one. */
export async function* spansOf(stream: Stream): AsyncGenerator<Span> {
  const { index } = stream;
  const middle = index.slice(1).some(({ keyframe }) => keyframe) ? undefined : index[(index.length - 1) >> 1];
  let open: Span | undefined;
  let segments = 0;
  let entities = 0;
  for await (const { header, keyframe, cues, checksums } of readSegments(stream)) {
    const { seq, startTick, endTick } = header;
    const recorded = keyframe ? [keyframe, ...checksums] : checksums;
    const whole = { startTick, endTick, cues, checksums: recorded, restores: !!keyframe, keyframe };
    entities = keyframe?.entities.length ?? entities;
    // One cue of an observed session may hold a whole world.
    const heavy = cues.some(({ type }) => type === "patch");
    for (const span of seq === middle?.seq ? halve(whole) : [whole]) {
      const fits =
        open &&
        segments < MAX_SEGMENTS &&
        open.cues.length + span.cues.length <= MAX_CUES &&
        (span.endTick - open.startTick) * entities <= MAX_ENTITY_TICKS;
      if (open && fits && !span.restores && !heavy) {
        open.endTick = span.endTick;
        open.cues = open.cues.concat(span.cues);
        open.checksums = open.checksums.concat(span.checksums);
        segments += 1;
        continue;
      }
      if (open) yield open;
      [open, segments] = [span, 1];
    }
  }
  if (open) yield open;
}
