import { chooseSandbox } from "../../recorder/sandbox.ts";
import { TickreelError } from "../../room/errors.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { BuildInfo } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { Env } from "../env.ts";
import { buildMissing, findBuildInfo, loadBuild } from "../store/builds.ts";
import type { Session } from "../store/sessions.ts";
import { openStream, type StoredStream } from "../store/stream.ts";
import { openSandbox } from "./open.ts";

/** Throws unless the session can be replayed. Gives its build, which an observed session lacks. */
export async function requireWatchable(
  env: Env,
  { id, header, hasKeyframe }: Session,
): Promise<BuildInfo | undefined> {
  if (!hasKeyframe) {
    throw new TickreelError(
      "not-watchable",
      `session ${id} is not watchable yet: none of its keyframes has arrived`,
    );
  }
  if (header.build === OBSERVED_BUILD) return undefined;
  const info = await findBuildInfo(env, header.build);
  if (!info) throw buildMissing(header.build);
  return info;
}

function sandboxOf(env: Env, info: BuildInfo): Sandbox {
  return openSandbox(env.LOADER, { info, purpose: "job", fetchBuild: () => loadBuild(env, info.hash) });
}

/** A stored build, to replay on. */
export async function openBuildSandbox(env: Env, hash: string): Promise<Sandbox> {
  const info = await findBuildInfo(env, hash);
  if (!info) throw buildMissing(hash);
  return sandboxOf(env, info);
}

/** A stored session, with the code that recorded it. */
export async function openSession(
  env: Env,
  session: Session,
): Promise<{ stream: StoredStream; sandbox: Sandbox }> {
  const [info, stream] = await Promise.all([requireWatchable(env, session), openStream(env, session)]);
  const sandbox = await chooseSandbox(stream, info, (found) => sandboxOf(env, found));
  return { stream, sandbox };
}
