import { TickreelError } from "../../room/errors.ts";
import { BUG_WAIT_SECONDS, type BugList } from "../../room/protocol/bug.ts";
import type { Env } from "../env.ts";
import { sleep } from "../sleep.ts";
import { findDueExamples } from "../store/bug-examples.ts";
import { hasUnfiledSessions, listBugs } from "../store/bug-list.ts";
import { findGame } from "../store/games.ts";
import { startJob } from "./queue.ts";

const POLL_MS = { first: 50, last: 500 };

/** The bugs of a game or of all, once their examples have been replayed or `waitSeconds` have passed. */
export async function awaitBugs(
  env: Env,
  game: string | undefined,
  waitSeconds = BUG_WAIT_SECONDS.usual,
): Promise<BugList> {
  if (game !== undefined && !(await findGame(env, game)))
    throw new TickreelError("not-found", `there is no game "${game}" here; see \`tickreel publish\``);
  const deadline = Date.now() + waitSeconds * 1000;
  const started = new Set<string>();
  for (let pause = POLL_MS.first; ; pause = Math.min(pause * 1.5, POLL_MS.last)) {
    const isFiling = await hasUnfiledSessions(env);
    const [due] = await findDueExamples(env, game, 1);
    // An example also comes due when the one before it is deleted, which asks for no job.
    if (due && !started.has(due.bug.game)) {
      started.add(due.bug.game);
      await startJob(env, { kind: "retry-bugs", game: due.bug.game });
    }
    const pending = isFiling || due !== undefined;
    if (!pending || Date.now() + pause > deadline) return { bugs: await listBugs(env, game), pending };
    await sleep(pause);
  }
}
