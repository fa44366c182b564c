import { ABI_VERSION } from "../room/abi/simulation.ts";
import { TickreelError } from "../room/errors.ts";
import { shortHash } from "../room/names.ts";
import { OBSERVED_BUILD } from "../room/recording/segment.ts";
import type { Stream } from "../room/recording/stream.ts";
import { localSandbox } from "../room/sandbox/local.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";
import { observedGame } from "./game.ts";

/** The sandbox that replays a session. `open` runs a build, each host in its own way; an observed session needs none. */
export async function chooseSandbox<B>(
  stream: Stream,
  build: B | undefined,
  open: (build: B) => Sandbox | Promise<Sandbox>,
): Promise<Sandbox> {
  return build && stream.header.build !== OBSERVED_BUILD ? open(build) : sandboxWithoutBuild(stream);
}

/** The sandbox of a session that has no build. Only an observed one can do without. */
export async function sandboxWithoutBuild(stream: Stream): Promise<Sandbox> {
  const { session, build: hash } = stream.header;
  if (hash === OBSERVED_BUILD) return observedSandbox(stream);
  const message = `session ${session} cannot be replayed: its build ${shortHash(hash)} is missing or damaged`;
  throw new TickreelError("build-missing", message);
}

/** The sandbox of an observed session. It runs in this process, since the session holds no code. */
export async function observedSandbox(stream: Stream): Promise<Sandbox> {
  const { session, engine, startedAt } = stream.header;
  for (const { seq, keyframe } of stream.index) {
    const description = keyframe ? (await stream.segment(seq))?.description : undefined;
    if (!description) continue;
    return localSandbox(observedGame(description), {
      hash: OBSERVED_BUILD,
      abi: ABI_VERSION,
      engine,
      // No runtime is ever started for it.
      compatibilityDate: new Date(startedAt).toISOString().slice(0, 10),
      git: null,
      description,
    });
  }
  throw new TickreelError(
    "not-watchable",
    `session ${session} is not watchable yet: none of its keyframes has arrived whole`,
  );
}
