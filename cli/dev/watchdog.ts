import { setTimeout as sleep } from "node:timers/promises";

/** Well over the time after which a build stops most loops in its own JavaScript. */
const PATIENCE_SECONDS = 14;
const MAX_REFUSALS = 3;
const INTERVAL_MS = 1000;

/** One request, which is left open all that time: a slow game answers late, and only a hung one never does. */
async function probe(url: string, signal: AbortSignal): Promise<"answered" | "refused" | "silent"> {
  // Not `/health`, which is held back while games load. Any answer will do.
  const outcome = fetch(`${url}/app/icon.svg`)
    .then((response) => response.arrayBuffer())
    .then(
      () => "answered" as const,
      () => "refused" as const,
    );
  // Counting timers, not reading the clock, keeps a laptop's sleep from looking like a freeze.
  for (let seconds = 0; seconds < PATIENCE_SECONDS; seconds++) {
    const settled = await Promise.race([outcome, sleep(1000, undefined, { signal })]);
    if (settled) return settled;
  }
  return "silent";
}

/** Resolves, with whether it hung or crashed and what to tell the user, once the runtime no longer answers. Rejects when `signal` aborts. */
export async function awaitSilence(
  url: string,
  signal: AbortSignal,
): Promise<{ hung: boolean; message: string }> {
  for (let refusals = 0; refusals < MAX_REFUSALS; ) {
    await sleep(INTERVAL_MS, undefined, { signal });
    const outcome = await probe(url, signal);
    signal.throwIfAborted();
    if (outcome === "silent") {
      const message =
        `The local runtime has not answered for ${PATIENCE_SECONDS} s. The likely cause is an endless loop ` +
        "in a game, its wasm or a regular expression, which freezes every room.";
      return { hung: true, message };
    }
    refusals = outcome === "refused" ? refusals + 1 : 0;
  }
  return { hung: false, message: "The local runtime has crashed." };
}
