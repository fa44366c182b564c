import type { Flag } from "../../room/api/session.ts";
import { TickreelError } from "../../room/errors.ts";
import { verify } from "../../room/replay/verify.ts";
import { giveWay } from "../../room/table/replay.ts";
import { openSession } from "../replay.ts";
import { recordCheck, type Session } from "../store/sessions.ts";
import type { Result, Work } from "./work.ts";

/** The build's arrival wakes the job sooner. */
const WAIT_FOR_BUILD_MS = 7 * 86_400_000;

/** Replays a session that has ended, and flags it if it does not play as it was recorded. */
export async function checkJob({ env, onProgress }: Work, session: Session): Promise<Result> {
  if (session.checked === session.segments) return undefined;
  let flag: Flag | undefined;
  try {
    const { ok, cause, first, message } = await verify({
      ...(await openSession(env, session)),
      onProgress: (share) => onProgress(share).then(giveWay),
    });
    if (!ok)
      flag = { tick: first?.tick ?? session.startTick, kind: "divergence", message: `${cause}: ${message}` };
  } catch (error) {
    if (!(error instanceof TickreelError)) throw error;
    if (error.code === "build-missing") return { againInMs: WAIT_FOR_BUILD_MS };
    if (error.code !== "game-fault" && error.code !== "game-stuck") throw error;
    flag = { tick: session.startTick, kind: "divergence", message: error.message };
  }
  await recordCheck(env, session, flag);
  return undefined;
}
