import { once } from "node:events";
import { rmSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { createConnection } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { Endpoint } from "../../room/protocol/http.ts";
import { warn } from "../terminal/output.ts";
import { notesOf } from "./state.ts";

/** How long the claim of a process that was killed keeps others waiting. */
const STALE_MS = 3000;
const POLL_MS = 100;
const PATIENCE_MS = 2 * STALE_MS;

const announcementSchema = z.object({
  url: z.string(),
  token: z.string().optional(),
  pid: z.int().positive(),
});

/** The sole right to run a platform on a state folder. Two runtimes would each run every room. */
export interface Claim {
  /** Sends other commands to this address instead of making them wait. */
  announce(address: Endpoint): Promise<void>;
  release(): Promise<void>;
}

function announcementFile(state: string): string {
  return join(notesOf(state), "dev.json");
}

async function findDev(state: string): Promise<Endpoint | undefined> {
  try {
    const { pid, ...address } = announcementSchema.parse(
      JSON.parse(await readFile(announcementFile(state), "utf8")),
    );
    // Signal 0 only asks whether the process exists.
    process.kill(pid, 0);
    // A killed process stays a zombie until its parent reaps it, which in a container may be never.
    const { hostname, port } = new URL(address.url);
    const probe = createConnection(Number(port), hostname);
    await once(probe, "connect");
    probe.destroy();
    return address;
  } catch {
    return undefined;
  }
}

async function tryClaim(state: string): Promise<Claim | undefined> {
  const file = announcementFile(state);
  let unlock: () => Promise<void>;
  try {
    // A suspended process loses its lock. By default the library would then throw, and end it.
    unlock = await lock(file, { realpath: false, stale: STALE_MS, onCompromised() {} });
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ELOCKED") return undefined;
    throw error;
  }
  await rm(file, { force: true });
  return {
    async announce({ url, token }) {
      process.once("exit", () => rmSync(file, { force: true }));
      await writeFileAtomic(file, JSON.stringify({ url, token, pid: process.pid }), { mode: 0o600 });
    },
    release: () => unlock().catch(() => {}),
  };
}

/** The claim on a state folder, or the address of the `dev` that holds it. Waits while another command has it. */
export async function claimState(state: string): Promise<Claim | Endpoint> {
  await mkdir(notesOf(state), { recursive: true });
  for (let waited = 0; ; waited += POLL_MS) {
    const found = (await tryClaim(state)) ?? (await findDev(state));
    if (found) return found;
    if (waited === PATIENCE_MS) warn(`Waiting for another command to finish with ${state}`);
    await sleep(POLL_MS);
  }
}
