/* Says whether a session replays exactly and, if not, names the cause. */

import { joinLines } from "../one-line.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import type { Stream } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { findDamage } from "./damage.ts";
import { type Difference, differenceAt } from "./difference.ts";
import { type Divergence, runInLockstep } from "./lockstep.ts";
import { lostInputLines, requireComparable, requireInputs } from "./other-code.ts";
import { findFieldDifference, pinpoint, withLastGoodTick } from "./pinpoint.ts";
import { leftOutWarnings, sharedFieldsOf } from "./shared-fields.ts";
import { firstStart } from "./start.ts";
import { ADVICE, type Cause, differenceText, type Verdict } from "./verdict.ts";
import { codeText, displayValue } from "./wording.ts";

export interface VerifyOptions {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  /** Other code, to run beside it. */
  other?: Sandbox;
  /** The session is still being played, so its final segment is not missed. */
  live?: boolean;
  /** Awaited every few segments, with the share of the ticks that are done. */
  onProgress?(fraction: number): unknown;
}

/** Names a fault that only one run had. It leaves fields unwritten, which would otherwise hide the cause. */
function faultLines({ fault }: Divergence, run: string): string[] {
  return fault ? [`${run}, ${codeText(fault)} has a fault at tick ${fault.tick}: ${fault.message}`] : [];
}

/** Says whether a session replays exactly and, if not, why, and where it first goes wrong. */
export async function verify({
  stream,
  sandbox,
  other,
  live = false,
  onProgress,
}: VerifyOptions): Promise<Verdict> {
  const { session, build } = stream.header;
  const { description } = sandbox.info;
  const passed = (message: string): Verdict => ({ session, ok: true, cause: null, first: null, message });
  const failed = (cause: Cause, first: Difference, ...lines: string[]): Verdict => {
    return { session, ok: false, cause, first, message: joinLines(lines) };
  };
  const display = (found: Difference): Difference => ({
    ...found,
    expected: displayValue(description, found, found.expected),
    actual: displayValue(description, found, found.actual),
  });
  const explain = ({ specs, tick }: Divergence): Promise<Difference> =>
    pinpoint(stream, specs, tick).then(display);

  if (other) {
    requireInputs(stream, "verify against other code");
    requireComparable(description, other.info.description);
  }
  const damage = await findDamage(stream, live);
  if (damage)
    return failed("damaged", differenceAt(damage.tick, damage.lastGoodTick), damage.message, ADVICE.damaged);

  const start = await firstStart(stream);
  const fromTick = start.keyframe.tick;
  const toTick = stream.index.at(-1)?.endTick ?? fromTick;
  const ticks = `Ticks ${fromTick} to ${toTick}`;
  const divergences = await runInLockstep(stream, { ...start, sandbox }, other, (tick) =>
    onProgress?.((tick - fromTick) / Math.max(1, toTick - fromTick)),
  );
  const { twin, recorded, restored, unloadable } = divergences;

  async function judgeOtherCode(divergence: Divergence | undefined, partly: boolean): Promise<Verdict> {
    if (!divergence)
      return passed(`${ticks} replay exactly, from the start and from every keyframe, and on this code too.`);
    // Checksums also cover what no field shows, and fields that only one build has.
    const found = await findFieldDifference(stream, divergence.specs, { fromTick: divergence.tick, toTick });
    if (!found && partly)
      return passed(`${ticks} give every field that both builds have its recorded value on this code.`);
    if (!found)
      return passed(
        `${ticks} give every field its recorded value on this code, though their checksums differ from tick ${divergence.tick}.`,
      );
    // Where the checksums can be compared, they show that the runs had parted before any field did.
    const first = display(partly ? found : withLastGoodTick(found, divergence.specs, divergence.tick));
    return failed(
      "code-changed",
      first,
      "This code plays the session differently.",
      differenceText(first, ["in the recording", "on this code"]),
      ...faultLines(divergence, "On this code"),
      ...lostInputLines(description, divergence.specs.actual.sandbox.info.description),
      ADVICE.codeChanged,
    );
  }

  if (twin) {
    const first = await explain(twin);
    const detail = differenceText(first, ["in one run", "in the other"]);
    return failed(
      "nondeterministic",
      first,
      "Two runs of the same inputs differ.",
      detail,
      ADVICE.nondeterministic,
    );
  }
  if (recorded && !(restored && recorded.fromKeyframe)) {
    const { tick, lastGoodTick } = recorded;
    const first = differenceAt(tick, lastGoodTick);
    const since = lastGoodTick === null ? "" : `; it still matched at tick ${lastGoodTick}`;
    const summary = `At tick ${tick}, the replay differs from the recorded checksum${since}.`;
    // With no code of the game's to go wrong, only the stored states can be at fault.
    if (build === OBSERVED_BUILD) return failed("damaged", first, summary, ADVICE.damaged);
    return failed("nondeterministic", first, summary, ADVICE.unlikeRecording);
  }
  if (restored) {
    const first = await explain(restored);
    const resources = Object.keys(start.keyframe.resources);
    return failed(
      "incomplete-state",
      first,
      `A run restored at tick ${restored.specs.actual.keyframe.tick} parts from the run that played through it.`,
      differenceText(first, ["when played through", "when restored"]),
      ...faultLines(restored, "When restored"),
      resources.length > 0 ? ADVICE.resourceState(resources) : ADVICE.moduleState,
    );
  }
  if (unloadable) {
    const { tick, message } = unloadable;
    const summary = `A run cannot be restored: ${message}.`;
    return failed("incomplete-state", differenceAt(tick, null), summary, ADVICE.unloadable);
  }
  if (other) {
    const warnings = leftOutWarnings(sharedFieldsOf(description, other.info.description));
    const verdict = await judgeOtherCode(divergences.other, warnings.length > 0);
    return warnings.length > 0
      ? { ...verdict, message: [verdict.message, joinLines(warnings)].join("\n"), warnings }
      : verdict;
  }
  if (build === OBSERVED_BUILD) {
    return passed(
      `${ticks} are stored whole. The session was observed, so whether its game is deterministic cannot be known.`,
    );
  }
  return passed(`${ticks} replay exactly, from the start and from every keyframe.`);
}
