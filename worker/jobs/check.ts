import { TickreelError } from "../../room/errors.ts";
import { giveWay } from "../../room/give-way.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { verify } from "../../room/replay/verify.ts";
import { runsLocally } from "../env.ts";
import { openSession } from "../sandbox/open-session.ts";
import { findDueExport } from "../store/jobs.ts";
import { recordCheck, revisionOf, type Session } from "../store/sessions.ts";
import { enqueue } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** The build's arrival wakes the job sooner. */
const WAIT_FOR_BUILD_MS = 7 * 86_400_000;

const LOOK_FOR_EXPORTS_MS = 100;
const STEP_ASIDE_MS = 2000;

/** Replays a session that has ended, and flags it if it does not play as it was recorded. */
export async function checkJob({ env, onProgress }: Work, session: Session): Promise<Result> {
  if (session.checked === revisionOf(session)) return undefined;
  let flag: Flag | undefined;
  let lookedAt = 0;
  let isInTheWay = false;
  /** The local queue runs one job at a time. Somebody waits for an export, and nobody for a check. */
  async function yieldToExports(): Promise<void> {
    if (!runsLocally(env) || Date.now() - lookedAt < LOOK_FOR_EXPORTS_MS) return;
    const task = await findDueExport(env);
    lookedAt = Date.now();
    if (!task) return;
    isInTheWay = true;
    // Its own message may have been lost.
    await enqueue(env, [{ task }]);
    throw new TickreelError("unavailable", "an export goes first");
  }
  try {
    await yieldToExports();
    const { ok, cause, first, message } = await verify({
      ...(await openSession(env, session)),
      onProgress: (share) => onProgress(share).then(yieldToExports).then(giveWay),
    });
    if (!ok)
      flag = { tick: first?.tick ?? session.startTick, kind: "divergence", message: `${cause}: ${message}` };
  } catch (error) {
    if (isInTheWay) return { againInMs: STEP_ASIDE_MS };
    if (!(error instanceof TickreelError)) throw error;
    if (error.code === "build-missing") return { againInMs: WAIT_FOR_BUILD_MS };
    if (error.code !== "game-fault" && error.code !== "game-stuck") throw error;
    flag = { tick: session.startTick, kind: "divergence", message: error.message };
  }
  await recordCheck(env, session, flag);
  return undefined;
}
