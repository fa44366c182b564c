import type { Failure } from "../../room/abi/entry.ts";
import { coverageOf, firstFailure, type Stream, stretchAt } from "../../room/recording/stream.ts";
import { checkInvariants } from "../../room/replay/check.ts";
import { requireSameGame } from "../../room/replay/other-code.ts";
import { findFieldDifference } from "../../room/replay/pinpoint.ts";
import { firstStart } from "../../room/replay/start.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { loadOwnGame } from "./own-game.ts";

/** What the test of an extract is to assert. */
export interface TestPlan {
  /** The failure that it guards against. With none, it asserts that play stays as recorded. */
  failure: Failure | undefined;
  /** How it does on the code as it is now. It completes "Wrote the test, which". */
  outlook: string;
  warnings: string[];
}

/** Plays an extract on the code that its test will run on, which may have invariants that the recorded build lacked. */
export async function planTest(stream: Stream, sandbox: Sandbox, folder: string): Promise<TestPlan> {
  const { sandbox: other } = await loadOwnGame(folder);
  requireSameGame(sandbox.info.description, other.info.description);
  const start = await firstStart(stream);
  const fromTick = start.keyframe.tick;
  const { failures, warnings } = await checkInvariants(stream, other);
  const [current] = failures;
  if (current) return { failure: current, outlook: "fails until the game is fixed", warnings };
  // What fails in the first tick has already failed in the keyframe, unless that tick is `setup`.
  const failure = await firstFailure(stream, { fromTick: fromTick === 0 ? 0 : fromTick + 1 });
  if (failure)
    return { failure, outlook: "passes, since this code no longer has the recorded failure", warnings };

  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const range = stretchAt(coverageOf(stream), fromTick, stream.header.session);
  const difference = await findFieldDifference(stream, specs, range);
  const outlook = difference
    ? `fails, since this code plays differently from tick ${difference.tick}; to pin this code's play, extract from a \`rerun\``
    : "passes while the game plays these ticks the same";
  return { failure: undefined, outlook, warnings };
}
