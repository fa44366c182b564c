import { z } from "zod";
import type { Cue } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import type { Failure, Severity } from "../../room/abi/entry.ts";
import type { Played } from "../../room/abi/simulation.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { randomName } from "../../room/names.ts";
import { MAX_VIEW_ERRORS } from "../../room/protocol/socket.ts";
import { type Closing, closingOf, Recorder } from "../../room/recording/recorder.ts";
import { parseSegment, SEGMENT_SECONDS, type Segment } from "../../room/recording/segment.ts";
import type { Sample, SeenPart } from "../../room/recording/track.ts";
import { type BuildInfo, buildManifestSchema } from "../../room/sandbox/build.ts";
import type { RemoteSimulation } from "../../room/sandbox/sandbox.ts";
import type { Clock, RoomAddress } from "../host.ts";
import { MAX_SESSION_SECONDS } from "../limits.ts";
import type { Checkpoint } from "../persistence/outbox.ts";
import type { RoomRecord, SessionRecord } from "../persistence/record.ts";
import { BUILD_KEY, KEYFRAME_KEY, type RoomStore } from "../persistence/room-store.ts";
import { TokenBucket } from "../token-bucket.ts";
import { LiveLog } from "./live-log.ts";
import type { OpenWorld } from "./open-world.ts";
import { Tracks } from "./tracks.ts";

/** How often the closed segments and the tracks leave, as one batch. Each batch costs a write to R2 and one to D1. */
const BATCH_MS = 30_000;
/** Batches leave as segments close, so one may be this much early or late. */
const BATCH_SLACK_MS = (SEGMENT_SECONDS * 1000) / 2;

/** Of tracks, after a session has ended. */
const MAX_LATE_BATCHES = 2;

const buildInfoSchema = buildManifestSchema.extend({ hash: z.string() });

type WriterRecord = Omit<SessionRecord, "ended" | "endedAt">;

/** Where a session is written, and by which clock. */
export interface Destination {
  address: RoomAddress;
  store: RoomStore;
  clock: Clock;
}

/** Records one session: the open segment in the journal, closed ones in the outbox. No other code closes a segment. */
export class SessionWriter {
  readonly address: RoomAddress;
  readonly build: BuildInfo;
  readonly #store: RoomStore;
  readonly #clock: Clock;
  readonly #recorder: Recorder;
  readonly #tracks: Tracks;
  /** An `onInput` that throws may do so every tick, and each batch costs writes. */
  readonly #failureFlushes = new TokenBucket(1000 / BATCH_MS, 10);
  readonly #viewErrors = new Map<string, Set<string>>();
  #log = new LiveLog();
  #lateBatches = 0;
  #keyframeSeq: number;
  #locked: boolean;
  #failure: Failure | null;
  #batchedAt = -Infinity;
  #flushing = false;
  #refused = false;
  #finished = false;

  private constructor(
    { address, store, clock }: Destination,
    build: BuildInfo,
    recorder: Recorder,
    record?: WriterRecord,
  ) {
    this.address = address;
    this.build = build;
    this.#store = store;
    this.#clock = clock;
    this.#recorder = recorder;
    this.#tracks = new Tracks(record?.trackSeqs ?? {});
    this.#keyframeSeq = record?.keyframeSeq ?? 0;
    this.#locked = record?.locked ?? false;
    this.#failure = record?.failure ?? null;
  }

  /** Begins a session with this world. One that continues another keeps its live log. */
  static begin(
    to: Destination,
    { sandbox, keyframe, seed, first }: OpenWorld,
    previous?: SessionWriter,
  ): SessionWriter {
    const [build, session, continues] = [sandbox.info, randomName(), previous?.id];
    const startedAt = Math.round(to.clock.now());
    const writer = new SessionWriter(
      to,
      build,
      new Recorder({ session, startedAt, build, keyframe, seed, continues }),
    );
    if (previous) writer.#log = previous.#log;
    to.store.journal.stage(BUILD_KEY, stringifyExact(build));
    to.store.journal.stage(KEYFRAME_KEY, stringifyExact(keyframe));
    writer.note("start", { session, build: build.hash, continues });
    writer.add(first);
    return writer;
  }

  /** Goes on with the session of a stored record. */
  static restore(to: Destination, { session, logged }: RoomRecord): SessionWriter {
    const build = buildInfoSchema.parse(parseExact(to.store.journal.get(BUILD_KEY) ?? "null"));
    const keyframe = session.open.header.keyframe ? to.store.journal.get(KEYFRAME_KEY) : undefined;
    const open = parseSegment(
      JSON.parse(stringifyExact({ ...session.open, keyframe: keyframe && parseExact(keyframe) })),
    );
    const writer = new SessionWriter(to, build, new Recorder({ build, open }), session);
    writer.#finished = session.ended !== null;
    writer.#log = new LiveLog(
      writer.segmentsSinceKeyframe().flatMap(({ log }) => log),
      logged,
    );
    return writer;
  }

  get id(): string {
    return this.#recorder.open.header.session;
  }

  get description(): Description {
    return this.build.description;
  }

  /** The last tick that was recorded. */
  get tick(): number {
    return this.#recorder.tick;
  }

  /** Play no further than this tick before `closeIfDue`. */
  get dueTick(): number {
    return this.#recorder.dueTick;
  }

  /** The count of closed segments. */
  get seq(): number {
    return this.#recorder.open.header.seq;
  }

  /** Whether a batch is overdue, as in a paused or slowed room, which fills its segment late or never. */
  get quiet(): boolean {
    return this.#clock.now() - this.#batchedAt > BATCH_MS + BATCH_SLACK_MS;
  }

  /** Whether the open segment holds ticks or log, which no reader has yet. */
  get hasUnsent(): boolean {
    const { header, log } = this.#recorder.open;
    return header.endTick > header.startTick || log.length > 0;
  }

  /** Whether the game has locked the room. */
  get locked(): boolean {
    return this.#locked;
  }

  /** The latest fault or broken invariant. */
  get failure(): Failure | null {
    return this.#failure;
  }

  get log(): Pick<LiveLog, "total" | "tail"> {
    return this.#log;
  }

  /** Why play must go on in a new session, if it must: ingest takes no more of this one, or it is at its longest. */
  get rolloverReason(): "refused" | "rollover" | undefined {
    if (this.#refused) return "refused";
    return this.tick - this.#firstTick >= MAX_SESSION_SECONDS * this.description.tickRate
      ? "rollover"
      : undefined;
  }

  get record(): WriterRecord {
    const { keyframe: _storedApart, ...open } = this.#recorder.open;
    const trackSeqs = Object.fromEntries(this.#tracks.seqs);
    return { open, keyframeSeq: this.#keyframeSeq, trackSeqs, locked: this.#locked, failure: this.#failure };
  }

  /** Whether a tick belongs to this session. */
  covers(tick: number): boolean {
    return tick >= this.#firstTick && tick <= this.tick;
  }

  /** What a rebuild replays: the segments from the newest keyframe on, the open one last. */
  segmentsSinceKeyframe(): Segment[] {
    const closed = this.#store.outbox.segmentsSince(this.#checkpoint);
    return [...closed.map((text) => parseSegment(JSON.parse(text))), this.#recorder.open];
  }

  /** Records the ticks that were played. */
  add(played: Pick<Played, "tick" | "cues" | "checksums" | "log" | "failures" | "locked">): void {
    this.#recorder.add(played);
    this.#log.add(played.log);
    this.#locked = played.locked;
    this.#failure = played.failures.at(-1) ?? this.#failure;
    if (played.failures.length > 0 && this.#failureFlushes.spend(1, this.#clock.now())) this.flush();
  }

  /** Records a fault that no tick could carry. */
  addFault(message: string, { fatal, ...facts }: { fatal: boolean; cues?: Cue[] }): void {
    const { tick, locked } = this;
    const failure: Failure = {
      tick,
      kind: "fault",
      system: "room",
      message,
      file: null,
      line: null,
      fatal,
    };
    this.add({ tick, locked, cues: [], checksums: [], log: [], failures: [failure] });
    this.note("fault", { message, ...facts }, "error");
  }

  addSamples(player: string, samples: Sample[]): void {
    this.#tracks.addSamples(
      player,
      samples.filter(({ tick }) => this.covers(tick)),
    );
  }

  /** The last pictures, of how the game ended, arrive after the end. */
  addSeen(player: string, part: SeenPart): void {
    if (this.#finished && this.#lateBatches >= MAX_LATE_BATCHES) return;
    this.#tracks.addSeen(player, part, this.tick);
    if (this.#finished) this.flush();
  }

  /** Logs an error that a player's view threw, unless they have sent it before, or too many. */
  addViewError(
    error: { player: string; message: string; stack: string; at: number | undefined },
    isPrediction = false,
  ): void {
    const seen = this.#viewErrors.get(error.player) ?? new Set();
    if (seen.has(error.message) || seen.size >= MAX_VIEW_ERRORS) return;
    this.#viewErrors.set(error.player, seen.add(error.message));
    if (isPrediction) this.note("prediction", { ...error, stack: undefined }, "warning");
    else this.note("view-error", error, "error");
  }

  /** Adds one of the room's own entries to the log. */
  note(kind: string, facts: object = {}, severity: Severity = "info"): void {
    if (!this.#finished) this.#log.add([this.#recorder.note(kind, facts, severity)]);
  }

  /** Has the next `closeIfDue` close the open segment, however short, and release a batch. */
  flush(): void {
    this.#flushing = true;
  }

  /** Closes the open segment if it is full, or flushed, or the first, which lists the session. Says whether it did. */
  async closeIfDue(simulation: RemoteSimulation | undefined): Promise<boolean> {
    if (this.#finished) {
      if (this.#flushing && this.#lateBatches++ < MAX_LATE_BATCHES) this.#releaseBatch();
      return false;
    }
    const { header } = this.#recorder.open;
    const hasTicks = header.endTick > header.startTick;
    const isFull = simulation && (this.#recorder.due || (header.seq === 0 && hasTicks));
    const closes = isFull || (this.#flushing && this.hasUnsent);
    if (closes) this.#close(isFull ? await closingOf(this.#recorder, simulation) : {});
    else if (this.#flushing) this.#releaseBatch();
    return closes;
  }

  /** Records the world that a rebuild gave, as the next segment's keyframe. */
  addRebuild(keyframe: Snapshot, exact: boolean): void {
    this.note("restore", { exact }, exact ? "info" : "warning");
    this.#close({ keyframe });
  }

  /** Sends all that there is, and keeps only this keyframe, for the room to wake from. */
  suspend(keyframe: Snapshot): void {
    this.flush();
    this.#close({ checksum: keyframe.checksum, keyframe });
  }

  /** Closes the last segment. */
  finish(reason: string, checksum: string | undefined): void {
    if (this.#finished) return;
    this.note("stop", { reason });
    this.#close({ checksum, final: true });
    this.#finished = true;
  }

  /** Acts on ingest's answers: logs what it refused, and drops what it has from the outbox. */
  reconcile(): void {
    for (const { kind, session, seq, error, lost } of this.#store.outbox.takeRefusals()) {
      if (kind !== "segment" || session !== this.id) continue;
      if (error.code === "deleted" || error.code === "conflict") this.#refused = true;
      else if (lost === "keyframe") this.note("keyframe-lost", { seq, message: error.message }, "warning");
      else this.note("segment-lost", { seq, message: error.message }, "error");
    }
    this.#store.outbox.prune(this.#finished ? undefined : this.#checkpoint);
  }

  get #firstTick(): number {
    return this.#recorder.open.header.firstTick ?? 0;
  }

  get #checkpoint(): Checkpoint {
    return { session: this.id, keyframeSeq: this.#keyframeSeq };
  }

  #close(closing: Closing): void {
    const { journal, outbox } = this.#store;
    const segment = this.#recorder.close(closing);
    const { session, seq } = segment.header;
    outbox.add({ kind: "segment", session, seq }, [stringifyExact(segment)]);
    if (closing.keyframe) {
      this.#keyframeSeq = seq + 1;
      journal.stage(KEYFRAME_KEY, stringifyExact(closing.keyframe));
    }
    const isBatchDue = this.#clock.now() - this.#batchedAt >= BATCH_MS - BATCH_SLACK_MS;
    if (isBatchDue || this.#flushing || closing.final) this.#releaseBatch();
  }

  /** Lets the closed segments go, with every player's track so far. */
  #releaseBatch(): void {
    const { outbox } = this.#store;
    const tracks = this.#tracks.take(this.id).map((track) => JSON.stringify(track));
    if (tracks.length > 0) outbox.add({ kind: "track", session: this.id, seq: this.seq }, tracks);
    if (outbox.release()) this.#batchedAt = this.#clock.now();
    this.#flushing = false;
  }
}
