import { TickreelError } from "../../room/errors.ts";
import { isFailure } from "../../room/protocol/bug.ts";
import { findingOf } from "../../room/protocol/segment-facts.ts";
import { explainReport } from "../../room/replay/explain-report.ts";
import { doubtOf, retryFailure } from "../../room/replay/retry-failure.ts";
import type { Env } from "../env.ts";
import { openBuildSandbox, openSession } from "../sandbox/open-session.ts";
import { type DueExample, findDueExamples, type ReplayResult, recordReplay } from "../store/bug-examples.ts";
import { type ReportCause, recordExplanation } from "../store/file-bugs.ts";
import { findByArrival, hasSegments, type Session } from "../store/sessions.ts";
import { openStream } from "../store/stream.ts";
import { findNews } from "../store/webhooks.ts";
import { startJob } from "./queue.ts";
import { isPassing, type Result, type Work } from "./work.ts";

const EXAMPLES_PER_RUN = 10;
/** An invocation may use four Dynamic Workers, and the current build is one. */
const OTHER_BUILDS_PER_RUN = 3;
/** After this many, the example that they began with is taken to be what stops them. */
const MAX_ATTEMPTS = 3;

function unproven(reason: string): ReplayResult {
  return { result: "unproven", doubt: { reason, tick: null } };
}

async function replay({ env, onProgress }: Work, due: DueExample, session: Session): Promise<ReplayResult> {
  const { bug, example, current } = due;
  if (!isFailure(bug.kind)) return unproven("a replay does not run the view");
  if (example.build === current.build) return { result: "fails", failure: example.failure };
  const retry = await retryFailure({
    stream: await openStream(env, session),
    sandbox: await openBuildSandbox(env, example.build),
    other: await openBuildSandbox(env, current.build),
    failure: { ...example.failure, kind: bug.kind, system: bug.system },
    onTick: () => onProgress(),
  });
  if (retry.result === "fails") return { result: "fails", failure: findingOf(retry.failure) };
  return retry.result === "passes" ? retry : { result: "unproven", doubt: doubtOf(retry) };
}

async function explain(
  { env, onProgress }: Work,
  { example, current }: DueExample,
  session: Session,
): Promise<ReportCause | undefined> {
  const found = await explainReport({
    ...(await openSession(env, session)),
    other: await openBuildSandbox(env, current.build),
    tick: example.tick,
    onTick: () => onProgress(),
  });
  return found && { session, finding: findingOf(found.failure), build: found.build };
}

/** Notes that an example could not be replayed. A report then stays as it is. */
function giveUp(env: Env, due: DueExample, reason: string): Promise<void> {
  return due.bug.kind === "report" ? recordExplanation(env, due) : recordReplay(env, due, unproven(reason));
}

async function retry(work: Work, due: DueExample): Promise<void> {
  const { env } = work;
  const session = await findByArrival(env, due.example.session);
  if (!hasSegments(session)) return;
  try {
    if (due.bug.kind === "report") await recordExplanation(env, due, await explain(work, due, session));
    else await recordReplay(env, due, await replay(work, due, session));
  } catch (error) {
    if (!(error instanceof TickreelError) || isPassing(error)) throw error;
    await giveUp(env, due, error.message);
  }
}

async function passOnNews(env: Env, game: string): Promise<void> {
  if ((await findNews(env, game, 1)).length > 0) await startJob(env, { kind: "notify", game });
}

/** Replays a game's examples on its current build, and looks for the failures behind its reports. */
export async function retryBugsJob(work: Work, game: string, attempts: number): Promise<Result> {
  const { env } = work;
  await passOnNews(env, game);
  const dues = await findDueExamples(env, game, attempts > 1 ? 1 : EXAMPLES_PER_RUN);
  if (dues.length === 0) return undefined;
  const builds = new Set<string>();
  for (const due of dues) {
    if (builds.add(due.example.build).size > OTHER_BUILDS_PER_RUN) break;
    if (attempts > MAX_ATTEMPTS) await giveUp(env, due, "its replay was cut off each time");
    else await retry(work, due);
  }
  // The next run passes on what this one found.
  return { againInMs: 0 };
}
