import type { Entry } from "../room/abi/entry.ts";
import { factsText } from "../room/engine/log.ts";
import { showValue } from "../room/engine/values.ts";
import { TickreelError } from "../room/errors.ts";
import { randomName } from "../room/names.ts";
import type { Segment } from "../room/recording/segment.ts";
import { startedAtOf } from "../room/replay/start.ts";

/** A saved window starts at a keyframe, so it may be this share of its length too long. */
const OVERSHOOT = 0.25;

/** The last seconds of a session, kept in memory until something is worth saving. */
export class RollingWindow {
  readonly #keepSeconds: number;
  /** Consecutive segments, of which the first holds a keyframe. */
  #segments: Segment[] = [];

  constructor(keepSeconds: number) {
    if (typeof keepSeconds !== "number" || !(keepSeconds > 0)) {
      const message = `keepSeconds must be a number above 0, but got ${showValue(keepSeconds)}`;
      throw new TickreelError("invalid-request", message);
    }
    this.#keepSeconds = keepSeconds;
  }

  /** How often the segments should hold a keyframe, at least. */
  get keyframeSeconds(): number {
    return this.#keepSeconds * OVERSHOOT;
  }

  add(segment: Segment): void {
    const { endTick, tickRate } = segment.header;
    const oldestTick = endTick - this.#keepSeconds * tickRate;
    this.#segments.push(segment);
    const start = this.#segments.findLastIndex(
      ({ header }) => header.keyframe && header.startTick <= oldestTick,
    );
    this.#segments.splice(0, Math.max(0, start));
  }

  /** What the window holds, as a whole session with an id of its own. The window is left as it was. */
  save(reason: string): Segment[] {
    const [first] = this.#segments;
    if (!first) return [];
    const { startTick } = first.header;
    const shared = {
      session: randomName(),
      // A game that runs faster than the clock would date it in the future, where it stays the newest session.
      startedAt: Math.min(startedAtOf(first, startTick), Date.now()),
      firstTick: startTick || undefined,
      continues: undefined,
    };
    return this.#segments.map((segment, seq, { length }) => {
      const header = { ...segment.header, ...shared, seq };
      if (seq < length - 1) return { ...segment, header };
      const log = [...segment.log, saveEntry(header.endTick, reason)];
      return { ...segment, header: { ...header, final: true }, log };
    });
  }
}

/** The entry that flags a session, and says why it was saved. */
function saveEntry(tick: number, reason: string): Entry {
  const facts = factsText({ reason });
  return { tick, kind: "save", severity: "warning", by: "room", source: "room", entity: null, facts };
}
