import { setTimeout as sleep } from "node:timers/promises";

const PROBE_SECONDS = 4;
/** Together well over the time after which a build stops a loop in its own JavaScript. */
const PROBES = 3;
const INTERVAL_MS = 1000;

/** Resolves, with whether it hung or crashed and what to tell the user, once the runtime no longer answers. Rejects when `signal` aborts. */
export async function awaitSilence(
  url: string,
  signal: AbortSignal,
): Promise<{ hung: boolean; message: string }> {
  // Counting probes, not seconds, keeps a laptop's sleep from looking like a freeze.
  for (let misses = 0; ; ) {
    await sleep(INTERVAL_MS, undefined, { signal });
    const timeout = AbortSignal.timeout(PROBE_SECONDS * 1000);
    try {
      // Not `/health`, which is held back while games load. Any answer will do.
      await (await fetch(`${url}/app/icon.svg`, { signal: timeout })).arrayBuffer();
      misses = 0;
    } catch {
      misses += 1;
    }
    signal.throwIfAborted();
    if (misses < PROBES) continue;
    if (!timeout.aborted) return { hung: false, message: "The local runtime has crashed." };
    const message =
      `The local runtime has not answered for ${PROBES * PROBE_SECONDS} s. The likely cause is an endless loop ` +
      "in a game's wasm or in a regular expression, which freezes every room.";
    return { hung: true, message };
  }
}
