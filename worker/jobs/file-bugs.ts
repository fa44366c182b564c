import { type Finding, factsOf } from "../../room/protocol/segment-facts.ts";
import { readSegments } from "../../room/recording/stream.ts";
import { runBatch } from "../store/database.ts";
import { distinctFindings, fileFindings } from "../store/file-bugs.ts";
import type { Session } from "../store/sessions.ts";
import { openStream } from "../store/stream.ts";
import { startJob } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** Reads a session that was stored before there was a bug list into it. The migration asks for this. */
export async function fileBugsJob({ env, onProgress }: Work, session: Session): Promise<Result> {
  let findings: Finding[] = [];
  for await (const segment of readSegments(await openStream(env, session))) {
    findings = distinctFindings([...findings, ...factsOf(segment).findings]);
    await onProgress();
  }
  await runBatch(env, await fileFindings(env, session, findings, { isEarlier: true }));
  await startJob(env, { kind: "retry-bugs", game: session.game });
  return undefined;
}
