import { z } from "zod";
import type { Description } from "../room/abi/description.ts";
import type { Failure } from "../room/abi/entry.ts";
import type { Played, Turn } from "../room/abi/simulation.ts";
import { parseExact, stringifyExact } from "../room/exact-json.ts";
import { randomName } from "../room/names.ts";
import type { Ending } from "../room/protocol/socket.ts";
import { closingOf, Recorder } from "../room/recording/recorder.ts";
import { type BuildInfo, buildManifestSchema } from "../room/sandbox/build.ts";
import type { RemoteSimulation } from "../room/sandbox/sandbox.ts";
import { Allowance } from "./allowance.ts";
import type { RoomSandbox } from "./host.ts";
import { MAX_SESSION_SECONDS } from "./limits.ts";
import { type Opening, randomSeed } from "./opening.ts";
import { rebuild } from "./rebuild.ts";
import type { SessionRecord } from "./record.ts";
import { type Home, Tape } from "./tape.ts";

/** The running build's description, so that a room can answer and end without loading it. */
export const BUILD_KEY = "build";

const buildInfoSchema = buildManifestSchema.extend({ hash: z.string() });

function endingOf({ ended, log }: Played): Ending | null {
  if (ended !== "end") return ended && { reason: ended };
  const entry = log.find(({ by, kind }) => by === "engine" && kind === "end");
  return { reason: ended, result: entry && JSON.parse(entry.facts) };
}

/** A session being played: a simulation in its sandbox, and the tape that can bring it back. */
export class Session {
  readonly info: BuildInfo;
  readonly tape: Tape;
  locked = false;
  failure: Failure | null = null;
  ended: Ending | null = null;
  endedAt: number | null = null;
  /** Ingest takes no more of it. */
  refused = false;

  readonly #home: Home;
  readonly #botSeed = randomSeed();
  /** An `onInput` that throws may do so every tick, and each segment costs writes. */
  readonly #earlyCloses = new Allowance(1, 10);
  #sandbox: RoomSandbox | undefined;
  #simulation: RemoteSimulation | undefined;

  private constructor(home: Home, info: BuildInfo, tape: Tape) {
    this.#home = home;
    this.info = info;
    this.tape = tape;
  }

  static begin(
    home: Home,
    { sandbox, simulation, keyframe, seed, first }: Opening,
    continues?: string,
  ): Session {
    const build = sandbox.info;
    const startedAt = Math.round(home.host.clock.now());
    const recorder = new Recorder({ session: randomName(), startedAt, build, keyframe, seed, continues });
    const session = new Session(home, build, Tape.begin(home, recorder));
    session.#sandbox = sandbox;
    session.#simulation = simulation;
    home.journal.stage(BUILD_KEY, stringifyExact(build));
    session.tape.note("start", { session: session.id, build: build.hash, continues }, "info");
    session.add(first);
    return session;
  }

  static restore(home: Home, { locked, failure, ended, endedAt, ...tape }: SessionRecord): Session {
    const info = buildInfoSchema.parse(parseExact(home.journal.get(BUILD_KEY) ?? "null"));
    const session = new Session(home, info, Tape.restore(home, info, tape));
    return Object.assign(session, { locked, failure, ended, endedAt });
  }

  get id(): string {
    return this.tape.recorder.open.header.session;
  }

  get tick(): number {
    return this.tape.recorder.tick;
  }

  get firstTick(): number {
    return this.tape.recorder.open.header.firstTick ?? 0;
  }

  get description(): Description {
    return this.info.description;
  }

  get record(): SessionRecord {
    const { locked, failure, ended, endedAt } = this;
    return { ...this.tape.record, locked, failure, ended, endedAt };
  }

  /** Why play must go on in a new session, if it must. */
  get spent(): "refused" | "rollover" | undefined {
    if (this.refused) return "refused";
    return this.tick - this.firstTick >= MAX_SESSION_SECONDS * this.description.tickRate
      ? "rollover"
      : undefined;
  }

  /** Whether `simulation` would answer without a restore. */
  get loaded(): boolean {
    return this.#simulation !== undefined;
  }

  covers(tick: number): boolean {
    return tick >= this.firstTick && tick <= this.tick;
  }

  /** The live world. If it was lost, it is rebuilt from the tape, and a keyframe records what came back. */
  async simulation(): Promise<RemoteSimulation> {
    if (this.#simulation) return this.#simulation;
    this.#sandbox ??= await this.#home.host.openSandbox(this.info.hash);
    const { simulation, keyframe, exact } = await rebuild(this.#sandbox, this.tape.sinceKeyframe());
    this.tape.note("restore", { exact }, exact ? "info" : "warning");
    this.tape.close({ keyframe });
    this.#simulation = simulation;
    return simulation;
  }

  /** Nothing is recorded until the result is passed to `add`. */
  async play(ticks: number, driven: string[], turn: Pick<Turn, "cues" | "viewers">): Promise<Played> {
    const simulation = await this.simulation();
    const toTick = Math.min(this.tick + ticks, this.tape.recorder.dueTick);
    return simulation.play({ ...turn, toTick, bots: { players: driven, seed: this.#botSeed } });
  }

  add(played: Played): void {
    this.tape.add(played);
    this.locked = played.locked;
    this.failure = played.failures.at(-1) ?? this.failure;
    const ending = endingOf(played);
    if (ending) this.end(ending);
    else if (played.failures.length > 0 && this.#earlyCloses.spend(1, this.#home.host.clock.now()))
      this.tape.close({});
  }

  /** Closes the open segment if it is full, or is the first, which is what lists a session. */
  async closeIfDue(): Promise<void> {
    const { recorder } = this.tape;
    if (this.ended || !(recorder.due || recorder.open.header.seq === 0)) return;
    this.tape.close(await closingOf(recorder, await this.simulation()));
    this.#sandbox?.reopen();
  }

  /** For a last segment, which is better stored without one than not at all. */
  async checksum(): Promise<string | undefined> {
    return this.#simulation?.checksum().catch(() => undefined);
  }

  end(ending: Ending, checksum?: string): void {
    if (this.ended) return;
    this.#finish(ending.reason, checksum);
    this.ended = ending;
    this.endedAt = this.#home.host.clock.now();
  }

  /** Ends with a fault that no tick could carry. */
  fail(message: string, facts: object = {}): void {
    if (this.ended) return;
    const { tick } = this;
    this.failure = { tick, kind: "fault", system: "room", message, file: null, line: null, fatal: true };
    this.tape.add({ tick, cues: [], checksums: [], log: [], failures: [this.failure] });
    this.tape.note("fault", { message, ...facts }, "error");
    this.end({ reason: "fault" });
  }

  /** Ends for another session to take its place. */
  handOver(reason: string, checksum: string | undefined): void {
    if (!this.ended) this.#finish(reason, checksum);
    this.release();
  }

  release(): void {
    void this.#simulation?.close();
    this.#simulation = undefined;
  }

  #finish(reason: string, checksum: string | undefined): void {
    this.tape.note("stop", { reason }, "info");
    this.tape.close({ checksum, final: true });
  }
}
