import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Platform } from "../cli/platform/client.ts";
import { startPlatform } from "../cli/platform/start.ts";
import { pack } from "../room/exact-json.ts";
import { randomName } from "../room/names.ts";
import { fetchTable } from "./fetch-table.ts";
import type { Session } from "./session.ts";

/** A platform on the real runtime, with a folder that goes when it closes. */
export interface Host {
  url: string;
  folder: string;
  client: Platform;
  /** Stores a copy of a session under a new id, and waits until the queue has stitched and checked it. */
  store(session: Session): Promise<string>;
  /** Reads a session's state table to its last byte. */
  drain(id: string): Promise<void>;
  close(): Promise<void>;
}

export async function drain(bytes: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<void> {
  for await (const _piece of bytes);
}

export async function startHost(): Promise<Host> {
  const folder = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  const { url, token, miniflare, close } = await startPlatform({ state: join(folder, "state") });
  const client = new Platform({ url, token });
  const database = await miniflare.getD1Database("DB");
  const busy = (): Promise<unknown> =>
    database
      .prepare("SELECT 1 FROM jobs WHERE lease IS NOT NULL OR (session IS NOT NULL AND dueAt < ?)")
      .bind(Date.now() + 5000)
      .first();

  return {
    url,
    folder,
    client,
    async store({ build, segments, stream: { game } }) {
      const session = randomName();
      await client.publish(build);
      for (const { header, ...body } of segments) {
        const segment = { header: { ...header, session }, ...body };
        await client.json("POST", "/sessions/ingest", {
          json: { game, room: "bench", segment: pack(segment) },
        });
      }
      while (await busy()) await sleep(100);
      return session;
    },
    drain: (id) => fetchTable(client, id, "state", drain),
    async close() {
      await close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
