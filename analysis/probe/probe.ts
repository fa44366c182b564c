/* Replays a session with a print added to one line of its code, and checks that it still is the same session. */

import type { Hit } from "../../room/abi/simulation.ts";
import { TickreelError } from "../../room/errors.ts";
import { MAX_FINDINGS_BYTES, MB } from "../../room/limits.ts";
import type { Stream, TickRange } from "../../room/recording/stream.ts";
import { type Fidelity, Playback } from "../../room/replay/playback.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { counted } from "../../room/units.ts";
import { weightOf } from "../../room/weight.ts";
import { type Period, stateRangeOf } from "../query/time.ts";
import { instrument, type ProbeSpec } from "./instrument.ts";
import { sourceMissing } from "./source.ts";

const MAX_HITS = 100_000;
const MAX_SECONDS = 60;
/** One call plays a few seconds of a game that kept up with its clock. */
const CALL_DEADLINE_MS = 10_000;

/** Starts a build in a sandbox of its own, which is stopped if one call takes longer than the deadline. */
export type Isolate = (build: Build, deadlineMs: number) => Promise<Sandbox & { close(): Promise<void> }>;

export interface ProbeOptions extends ProbeSpec, Period {
  stream: Stream;
  /** The build that recorded the session, and a sandbox in which it runs as it is. */
  build: Build | undefined;
  sandbox: Sandbox;
  isolate: Isolate;
  maxHits?: number;
  maxSeconds?: number;
}

/** What a probe printed. */
export interface ProbeResult {
  file: string;
  line: number;
  /** In order. A line that runs several times in a tick has a hit for each. */
  hits: Hit[];
  /** Every checksum matched the recording's, and the expression wrote to no field. */
  faithful: boolean;
  /** How many were compared. */
  checksums: number;
  /** Set if a limit was met. The hits of ticks before `tick` are all there. */
  stopped?: { tick: number; reason: string };
  warnings: string[];
}

type Run = Pick<ProbeResult, "hits" | "checksums" | "stopped"> & { fidelity: Fidelity };

/** Plays a range, and on to the first checksum that covers all of its hits. */
async function play(options: ProbeOptions, sandbox: Sandbox, range: TickRange): Promise<Run> {
  const { stream, maxHits = MAX_HITS, maxSeconds = MAX_SECONDS } = options;
  const playback = new Playback(stream, sandbox);
  const run: Omit<Run, "fidelity"> = { hits: [], checksums: 0 };
  const startedAtMs = Date.now();
  let [weight, playedTick] = [0, -1];
  // A keyframe is the end of its tick, so a line of that tick runs only in a replay from the one before.
  const ticks = {
    fromTick: Math.max(0, range.fromTick - 1),
    toTick: range.toTick + Math.ceil(stream.header.tickRate),
  };
  for await (const { tick, outcome } of playback.play(ticks)) {
    // A restore loads the modules anew, which the recorded session did not.
    for (const hit of outcome?.hits?.filter((each) => each.tick > playedTick) ?? []) {
      if (run.hits.length >= maxHits)
        run.stopped ??= { tick: hit.tick, reason: `it has ${counted(maxHits, "value")}` };
      if (run.stopped) break;
      run.hits.push(hit);
      weight += weightOf(hit);
      if (weight > MAX_FINDINGS_BYTES)
        run.stopped = { tick: hit.tick, reason: `its values are over ${MAX_FINDINGS_BYTES / MB} MB` };
    }
    playedTick = tick;
    run.checksums += outcome?.checksums.length ?? 0;
    if (tick < range.toTick && Date.now() - startedAtMs > maxSeconds * 1000)
      run.stopped ??= { tick: tick + 1, reason: `it has run for ${maxSeconds} s` };
    if (run.stopped && (outcome?.checksums.at(-1)?.tick ?? -1) >= run.stopped.tick - 1) break;
  }
  await playback.close();
  return { ...run, fidelity: playback.fidelity };
}

async function playProbed(options: ProbeOptions, build: Build, range: TickRange): Promise<Run> {
  const sandbox = await options.isolate(build, CALL_DEADLINE_MS);
  try {
    return await play(options, sandbox, range);
  } catch (cause) {
    const code = cause instanceof TickreelError ? cause.code : undefined;
    if (code !== "game-stuck" && code !== "unavailable") throw cause;
    const problem =
      code === "game-stuck" ? "ran too long" : "brought its sandbox down, most likely by filling its memory,";
    throw new TickreelError(
      code,
      `the probe ${problem} and was stopped; look for an endless loop in the expression`,
      { cause },
    );
  } finally {
    await sandbox.close();
  }
}

/** Whose fault it is that the run left the recording: a replay with no probe tells. */
async function driftWarning(
  { stream, sandbox }: ProbeOptions,
  range: TickRange,
  tick: number,
): Promise<string> {
  const playback = new Playback(stream, sandbox);
  try {
    for await (const _step of playback.play({ fromTick: Math.max(0, range.fromTick - 1), toTick: tick }));
  } finally {
    await playback.close();
  }
  return playback.fidelity.divergences.length > 0
    ? `The replay differs from the recording at tick ${tick}, also without the probe, so these values may not be those that were played; \`tickreel verify\` says why.`
    : `The probe changed the run: the checksum at tick ${tick} is not the recorded one, so these values may not be those that were played. Print an expression that only reads.`;
}

/** The value of an expression, each time that a line of the game's source ran. */
export async function probe(options: ProbeOptions): Promise<ProbeResult> {
  const { build, line } = options;
  if (!build?.source) throw sourceMissing(build);
  const range = stateRangeOf(options.stream, options);
  const { code, file } = instrument(build.code, build.source, options, range);
  const { fidelity, ...run } = await playProbed(options, { ...build, code }, range);

  const [drift] = fidelity.divergences;
  const write = run.hits.find(({ wrote }) => wrote);
  const thrown = run.hits.filter(({ error }) => error !== undefined);
  const warnings = [
    drift && (await driftWarning(options, range, drift.tick)),
    write &&
      !drift &&
      `The probe changed the run: it wrote to the world at tick ${write.tick}. Print an expression that only reads.`,
    ...fidelity.gaps
      .filter((gap) => gap.toTick >= range.fromTick && gap.fromTick <= range.toTick)
      .map((gap) => `Ticks ${gap.fromTick} to ${gap.toTick} are missing, and were not probed.`),
    thrown[0] &&
      `The expression threw ${counted(thrown.length, "time")}, first at tick ${thrown[0].tick}: ${thrown[0].error}`,
    run.hits.length === 0 &&
      !run.stopped &&
      `${file}:${line} did not run in ticks ${range.fromTick} to ${range.toTick}. A replay runs hooks, systems and invariants, but no bot and no view.`,
  ].filter((warning) => typeof warning === "string");
  return { file, line, ...run, faithful: !drift && !write, warnings };
}
