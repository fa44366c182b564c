import { pack } from "../../room/exact-json.ts";
import { recordSession } from "./engine.ts";

/** Ingests segments as they are, or with other headers. Tracks may be among them. */
export async function ingestAll(client, game, segments, header = {}) {
  for (const each of segments) {
    const segment = { ...each, header: { ...each.header, ...header } };
    await client.json("POST", "/sessions/ingest", { json: { game, room: "test", segment: pack(segment) } });
  }
}

/** Plays what `loadOwnGame` gave, and stores the session on a platform. `options` are `recordSession`'s. */
export async function storeSession(client, { build, sandbox }, { startedAt, ...options }) {
  const played = await recordSession(sandbox, options);
  await client.storeBuild(build);
  await ingestAll(client, played.stream.game, played.segments, startedAt && { startedAt });
  return played;
}

export function perfTrack(session, producer, samples) {
  return {
    header: { format: "tickreel-track/1", session, kind: "perf", producer, seq: 0, startTick: 0 },
    samples,
  };
}
