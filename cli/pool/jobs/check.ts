import { isDeepStrictEqual } from "node:util";
import type { Failure } from "../../../room/abi/entry.ts";
import { type ErrorCode, TickreelError } from "../../../room/errors.ts";
import { oneLine } from "../../../room/one-line.ts";
import { checkInvariants } from "../../../room/replay/check.ts";
import { requireSameGame } from "../../../room/replay/other-code.ts";
import { compareLeadUp, doubtOf } from "../../../room/replay/retry-failure.ts";
import type { Build } from "../../../room/sandbox/build.ts";
import { loadOwnBuild } from "../../sources/own-game.ts";
import { SandboxCache, type Sandboxes } from "../../sources/sandbox-cache.ts";
import { type LocalFile, openFile, useOpened } from "../../sources/source.ts";
import { verifyFile } from "../../sources/verify-source.ts";
import type { Job } from "../job.ts";

/** One session's result: a verdict, an invariant check, or the error that prevented either. */
export interface CheckResult {
  ok: boolean;
  message: string;
  cause?: string | null;
  failures?: Failure[];
  warnings?: string[];
  error?: { code: ErrorCode; message: string };
}

/** The result of a session that could not be checked. Any error but Tickreel's own is thrown on. */
export function resultOfError(error: unknown): CheckResult {
  if (!(error instanceof TickreelError)) throw error;
  const { code, message } = error;
  return { ok: false, message: oneLine(message), error: { code, message } };
}

interface CheckTask extends LocalFile {
  /** In the example of fixed bugs, where the last of them failed. */
  bugTick?: number;
}

/** Plays recordings on the user's own build, for `check`. */
export const job: Job<{ build: Build; invariants: boolean }, CheckTask, CheckResult> = {
  name: "check",
  async start({ build, invariants }) {
    const cache = new SandboxCache();
    let other = loadOwnBuild(build).sandbox;
    const sandboxes: Sandboxes = {
      // A recorded build with the very code of the user's own needs no isolation, and calls in this process cost less.
      sandboxOf: (recorded) =>
        recorded.code === build.code && isDeepStrictEqual(recorded.wasm, build.wasm)
          ? { ...other, info: recorded.info }
          : cache.sandboxOf(recorded),
    };

    function check({ bugTick, ...file }: CheckTask): Promise<CheckResult> {
      if (!invariants) return verifyFile(file, { other }, sandboxes);
      return useOpened(openFile(file, sandboxes), async ({ stream, sandbox }) => {
        requireSameGame(sandbox.info.description, build.info.description);
        const result = await checkInvariants(stream, other);
        if (bugTick === undefined) return result;
        const leadUp = await compareLeadUp({ stream, sandbox, other }, bugTick);
        if (leadUp.result !== "passes")
          result.warnings.push(`A pass is no proof: ${doubtOf(leadUp).reason}.`);
        return result;
      });
    }

    return {
      async run(file) {
        const result = await check(file).catch(resultOfError);
        // A game that was cut off in an endless loop takes no more calls.
        if (result.error?.code === "game-stuck") other = loadOwnBuild(build).sandbox;
        return result;
      },
      close: () => cache.close(),
    };
  },
};
