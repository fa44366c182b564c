import type { Severity } from "../room/abi/entry.ts";
import { parseExact, stringifyExact } from "../room/exact-json.ts";
import { type Closing, Recorder } from "../room/recording/recorder.ts";
import { parseSegment, type Segment } from "../room/recording/segment.ts";
import type { BuildInfo } from "../room/sandbox/build.ts";
import type { RoomHost } from "./host.ts";
import type { Journal } from "./journal.ts";
import type { LiveLog } from "./live-log.ts";
import type { Needed, Outbox } from "./outbox.ts";
import type { SessionRecord } from "./record.ts";
import { Samples } from "./samples.ts";

/** The open segment's keyframe. Inside the record, it would be written again every second. */
const KEYFRAME_KEY = "keyframe";
/** Each track segment costs a write to R2 and one to D1, so they close less often than segments. */
const TRACK_MS = 15_000;

/** What outlives a room's sessions. */
export interface Home {
  host: RoomHost;
  journal: Journal;
  outbox: Outbox;
  log: LiveLog;
}

type TapeRecord = Pick<SessionRecord, "open" | "keyframeSeq" | "trackSeqs">;

/** One session's recording, as the room keeps it: the open segment in the journal, closed ones in the outbox. */
export class Tape {
  readonly recorder: Recorder;
  readonly samples: Samples;
  /** When the open segment began, by the clock on the wall. */
  openedAt: number;
  readonly #home: Home;
  #keyframeSeq: number;
  #tracksClosedAt: number;

  private constructor(
    home: Home,
    recorder: Recorder,
    keyframeSeq: number,
    trackSeqs: TapeRecord["trackSeqs"],
  ) {
    this.#home = home;
    this.recorder = recorder;
    this.samples = new Samples(trackSeqs);
    this.#keyframeSeq = keyframeSeq;
    this.openedAt = this.#tracksClosedAt = home.host.clock.now();
  }

  static begin(home: Home, recorder: Recorder): Tape {
    home.journal.stage(KEYFRAME_KEY, stringifyExact(recorder.open.keyframe));
    return new Tape(home, recorder, 0, {});
  }

  static restore(home: Home, build: BuildInfo, { open, keyframeSeq, trackSeqs }: TapeRecord): Tape {
    const keyframe = home.journal.get(KEYFRAME_KEY);
    const whole = stringifyExact({ ...open, keyframe: keyframe && parseExact(keyframe) });
    const tape = new Tape(
      home,
      new Recorder({ build, open: parseSegment(JSON.parse(whole)) }),
      keyframeSeq,
      trackSeqs,
    );
    for (const { log } of tape.sinceKeyframe()) home.log.add(log);
    return tape;
  }

  get record(): TapeRecord {
    const { keyframe: _keyframe, ...open } = this.recorder.open;
    return { open, keyframeSeq: this.#keyframeSeq, trackSeqs: Object.fromEntries(this.samples.seqs) };
  }

  get needed(): Needed {
    return { session: this.recorder.open.header.session, keyframeSeq: this.#keyframeSeq };
  }

  /** Whether the open segment holds anything. */
  get hasNews(): boolean {
    const { header, log } = this.recorder.open;
    return header.endTick > header.startTick || log.length > 0;
  }

  /** The segments from the newest keyframe on, the open one last. */
  *sinceKeyframe(): Generator<Segment> {
    // It may close while the others are being read.
    const { open } = this.recorder;
    for (const text of this.#home.outbox.segments(this.needed)) yield parseSegment(JSON.parse(text));
    yield open;
  }

  add(played: Parameters<Recorder["add"]>[0]): void {
    this.recorder.add(played);
    this.#home.log.add(played.log);
  }

  note(kind: string, facts: object, severity: Severity): void {
    this.#home.log.add([this.recorder.note(kind, facts, severity)]);
  }

  close(closing: Closing): void {
    const { host, journal, outbox } = this.#home;
    const segment = this.recorder.close(closing);
    const { session, seq } = segment.header;
    this.openedAt = host.clock.now();
    // Tracks go first, so that the session is whole when its final segment arrives.
    if (closing.final || this.openedAt - this.#tracksClosedAt >= TRACK_MS) {
      this.#tracksClosedAt = this.openedAt;
      for (const track of this.samples.take(session)) {
        outbox.add({ kind: "track", session, seq: track.header.seq }, JSON.stringify(track));
      }
    }
    outbox.add({ kind: "segment", session, seq }, stringifyExact(segment));
    if (closing.keyframe) this.#keyframeSeq = seq + 1;
    if (closing.keyframe || segment.keyframe) {
      journal.stage(KEYFRAME_KEY, closing.keyframe && stringifyExact(closing.keyframe));
    }
  }
}
