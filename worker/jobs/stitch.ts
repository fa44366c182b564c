import { isComplete, revisionOf, type SessionRow } from "../store/sessions.ts";
import { stitch } from "../store/stitch.ts";
import { startJob } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** Stitches a session, and has it verified once all of it is here. */
export async function stitchJob({ env, onProgress }: Work, found: SessionRow): Promise<Result> {
  const { session, hasMore } = await stitch(env, found, onProgress);
  if (hasMore) return { againInMs: 0 };
  if (isComplete(session) && session.checked !== revisionOf(session))
    await startJob(env, { kind: "check", session: session.id });
  return undefined;
}
