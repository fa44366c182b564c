import { TickreelError } from "../../room/errors.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { verify } from "../../room/replay/verify.ts";
import { openSession } from "../sandbox/open-session.ts";
import { sleep } from "../sleep.ts";
import { isBuildDamage } from "../store/builds.ts";
import { isExport } from "../store/jobs.ts";
import { recordCheck, revisionOf, type Session } from "../store/sessions.ts";
import { runningHere } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** The build's arrival wakes the job sooner. */
const WAIT_FOR_BUILD_MS = 7 * 86_400_000;

const LOOK_AGAIN_MS = 100;

/** Replays a session that has ended, and flags it if it does not play as it was recorded. */
export async function checkJob({ env, onProgress }: Work, session: Session): Promise<Result> {
  if (session.checked === revisionOf(session)) return undefined;
  /** Somebody waits for an export, and nobody for a check, so one in the same isolate gets the thread to itself. */
  async function yieldToExports(share: number): Promise<void> {
    for (await onProgress(share); [...runningHere].some(isExport); await onProgress(share))
      await sleep(LOOK_AGAIN_MS);
  }
  let flag: Flag | undefined;
  try {
    await yieldToExports(0);
    const { ok, cause, first, message } = await verify({
      ...(await openSession(env, session)),
      onProgress: yieldToExports,
    });
    if (!ok)
      flag = { tick: first?.tick ?? session.startTick, kind: "divergence", message: `${cause}: ${message}` };
  } catch (error) {
    if (!(error instanceof TickreelError)) throw error;
    // A damaged build is mended by sending it again, as a missing one is.
    if (error.code === "build-missing" || isBuildDamage(error)) return { againInMs: WAIT_FOR_BUILD_MS };
    if (error.code !== "game-fault" && error.code !== "game-stuck") throw error;
    flag = { tick: session.startTick, kind: "divergence", message: error.message };
  }
  await recordCheck(env, session, flag);
  return undefined;
}
