import type { ViewFiles } from "../../client/mount/messages.ts";
import type { Failure } from "../../room/abi/entry.ts";
import { coverageOf, firstFailure, stretchAt, type TickRange } from "../../room/recording/stream.ts";
import type { Difference } from "../../room/replay/difference.ts";
import { requireComparable, requireInputs } from "../../room/replay/other-code.ts";
import { findFieldDifference } from "../../room/replay/pinpoint.ts";
import { rerunInMemory } from "../../room/replay/rerun.ts";
import { leftOutWarnings, type SharedFields, sharedFieldsOf } from "../../room/replay/shared-fields.ts";
import { startAt } from "../../room/replay/start.ts";
import { frameSandbox } from "../replay/frame-sandbox.ts";
import type { Turn } from "../replay/latest-work.ts";
import { ReplayPlayer } from "../replay/replay-player.ts";
import type { ReplayState } from "../replay/replay-state.ts";
import { fetchBuild } from "./builds.ts";

/** A session's inputs, played straight through on another build. */
export interface OtherRun {
  hash: string;
  player: ReplayPlayer;
  files: ViewFiles;
  shared: SharedFields;
  /** The recorded ticks whose inputs it was given. */
  range: TickRange;
  /** Where a field that both builds have first differs, if one does. */
  first: Difference | undefined;
  /** Each side's first in `range`. One across a gap was never put to the other build, and would look fixed. */
  failure: Failure | undefined;
  recordedFailure: Failure | undefined;
  warnings: string[];
}

/** Play cannot pass a gap, so of a session that has one, it plays the ticks around the one on show. */
export async function playOnBuild(
  { replay, player }: ReplayState,
  hash: string,
  { stream, signal }: Turn<OtherRun>,
): Promise<OtherRun> {
  requireInputs(stream, "play it on another build");
  const build = await fetchBuild(hash);
  const { sandbox } = replay.background;
  const { description } = build.info;
  requireComparable(sandbox.info.description, description);
  const other = frameSandbox(build, signal);
  const tick = player.playable(player.playhead);
  const stretch = stretchAt(coverageOf(stream), tick, stream.header.session);
  const start = await startAt(stream, stretch);
  const range = { fromTick: stretch.fromTick, toTick: stretch.toTick };
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const [rerun, first] = await Promise.all([
    rerunInMemory({ stream, sandbox, other, tick }),
    findFieldDifference(stream, specs, range),
  ]);
  const shared = sharedFieldsOf(sandbox.info.description, description);
  return {
    hash,
    player: new ReplayPlayer({ stream: rerun.stream, sandbox: other }, player.viewer.peek()),
    files: { view: build.view, assets: build.assets, description },
    shared,
    range,
    first,
    failure: await firstFailure(rerun.stream, range),
    recordedFailure: await firstFailure(stream, range),
    warnings: [...rerun.warnings, ...leftOutWarnings(shared)],
  };
}
