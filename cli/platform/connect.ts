import type { Endpoint } from "../../room/protocol/http.ts";
import type { PlatformOptions } from "../terminal/options.ts";
import { claimState } from "./claim.ts";
import { type Locator, Platform } from "./client.ts";
import { findState } from "./state.ts";

/** How long a command keeps a state folder after its last request, before `dev` or another command may have it. */
const IDLE_MS = 1000;

type Lease = Endpoint & { close?(): Promise<void> };

/** The running `dev`, or else a runtime of this command's own on the stored state. */
async function leaseLocal(state: string): Promise<Lease> {
  const claim = await claimState(state);
  if ("url" in claim) return claim;
  try {
    // Miniflare is slow to load, and most commands find `dev` running.
    const { startPlatform } = await import("./start.ts");
    const token = process.env.TICKREEL_TOKEN || undefined;
    // Rooms stay off: one that ran for this one command would drop its players, or run twice beside `wrangler dev`.
    const started = await startPlatform({ state, token, rooms: false });
    return { url: started.url, token: started.token, close: () => started.close().finally(claim.release) };
  } catch (error) {
    await claim.release();
    throw error;
  }
}

function locateLocal(state: string): Locator {
  let lease: Promise<Lease> | undefined;
  let closing: Promise<unknown> = Promise.resolve();
  let borrowers = 0;
  let idle: NodeJS.Timeout | undefined;

  async function close(): Promise<void> {
    clearTimeout(idle);
    // If the lease failed, its borrowers already have the error.
    closing = lease?.then((held) => held.close?.()).catch(() => {}) ?? closing;
    lease = undefined;
    await closing;
  }

  function release(): void {
    borrowers -= 1;
    if (borrowers === 0) idle = setTimeout(close, IDLE_MS).unref();
  }

  return {
    close,
    async borrow() {
      clearTimeout(idle);
      borrowers += 1;
      lease ??= closing.then(() => leaseLocal(state));
      try {
        return { ...(await lease), release };
      } catch (error) {
        release();
        throw error;
      }
    },
  };
}

/** The platform that a command's flags name. Nothing starts before the first request. Close it when done. */
export function connect({ url, state }: PlatformOptions): Platform {
  return new Platform(url ? { url, token: process.env.TICKREEL_TOKEN } : locateLocal(findState(state)));
}

/** Runs `work` against the platform that a command's flags name. */
export async function usePlatform<T>(
  options: PlatformOptions,
  work: (platform: Platform) => Promise<T>,
): Promise<T> {
  const platform = connect(options);
  try {
    return await work(platform);
  } finally {
    await platform.close();
  }
}
