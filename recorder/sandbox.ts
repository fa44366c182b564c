import { ABI_VERSION } from "../room/abi/simulation.ts";
import { TickreelError } from "../room/errors.ts";
import { OBSERVED_BUILD } from "../room/recording/segment.ts";
import type { Stream } from "../room/recording/stream.ts";
import { localSandbox } from "../room/sandbox/local.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";
import { observedGame } from "./game.ts";

/** The sandbox of an observed session. It runs in this process, since there is no code of the game's to fear. */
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
