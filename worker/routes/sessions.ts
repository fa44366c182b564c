import { Hono } from "hono";
import { z } from "zod";
import type { Entry } from "../../room/abi/entry.ts";
import { type LogQuery, type LogSource, logQuerySchema, scanLog } from "../../room/protocol/log.ts";
import { sessionFiltersSchema } from "../../room/protocol/session.ts";
import { readSegments } from "../../room/recording/stream.ts";
import { trackCutSchema } from "../../room/recording/track.ts";
import {
  allow,
  type RequestContext,
  readableItem,
  readableRoom,
  readableSession,
  readableSessions,
} from "../auth/access.ts";
import { maySeeSource } from "../auth/source-access.ts";
import type { Env } from "../env.ts";
import { enqueue } from "../jobs/queue.ts";
import { liveLog } from "../rooms/live-rooms.ts";
import { MAX_TRACK_CUTS, noteCuts } from "../store/admit.ts";
import { sizedBody, streamOfChunks } from "../store/bytes.ts";
import { deleteSession } from "../store/deletion.ts";
import { describeSession } from "../store/listing.ts";
import { recordingOf } from "../store/recording.ts";
import { isLive, type Session, setKept } from "../store/sessions.ts";
import { openStream } from "../store/stream.ts";
import { flushRoom, withLatestPlay } from "./live-session.ts";
import { readJson, readName, readQuery } from "./request.ts";

async function openLog(env: Env, session: Session): Promise<LogSource> {
  const { id, game, room, header } = session;
  const live = isLive(session) ? await liveLog(env, { game, room, session: id }) : undefined;
  if (live) return { parts: [live.entries], tickRate: header.tickRate, dropped: live.dropped };
  const stream = await openStream(env, session);
  async function* parts(): AsyncGenerator<Entry[]> {
    for await (const { log } of readSegments(stream)) yield log;
  }
  return { parts: parts(), tickRate: header.tickRate, dropped: 0 };
}

/** A `LogAnswer` as JSON, written as the log is read. */
async function* logJson(source: LogSource, query: LogQuery): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  const scan = scanLog(source, query);
  yield encoder.encode('{"entries":[');
  let separator = "";
  let step = await scan.next();
  for (; !step.done; step = await scan.next()) {
    if (step.value.length === 0) continue;
    yield encoder.encode(separator + JSON.stringify(step.value).slice(1, -1));
    separator = ",";
  }
  yield encoder.encode(`],${JSON.stringify(step.value).slice(1)}`);
}

async function latestSession(c: RequestContext): Promise<Session> {
  return withLatestPlay(c.env, await readableSession(c));
}

async function answerKept(c: RequestContext, kept: boolean): Promise<Response> {
  return c.json(await describeSession(c.env, await setKept(c.env, await readableSession(c), kept)));
}

export const sessionsRoutes = new Hono<{ Bindings: Env }>()
  .get("/sessions", allow("read"), async (c) =>
    c.json(await readableSessions(c, readQuery(c, sessionFiltersSchema))),
  )
  .get("/sessions/:id", async (c) =>
    c.json(readableItem(c, await describeSession(c.env, await latestSession(c)))),
  )
  .delete("/sessions/:id", allow("change"), async (c) => {
    const asked = readName(c, "id");
    const id = asked === "last" ? (await readableSession(c)).id : asked;
    const deleted = await deleteSession(c.env, id);
    // The refusal of its next batch is what moves a room on to a new session.
    if (deleted) await flushRoom(c.env, deleted);
    await enqueue(c.env, [{ task: { kind: "purge" } }]);
    return c.json({ deleted: true, session: id });
  })
  .put("/sessions/:id/keep", allow("change"), (c) => answerKept(c, true))
  .delete("/sessions/:id/keep", allow("change"), (c) => answerKept(c, false))
  .put("/sessions/:id/cuts", allow("change"), async (c) => {
    const { cuts } = await readJson(c, z.object({ cuts: z.array(trackCutSchema).max(MAX_TRACK_CUTS) }));
    const session = await readableSession(c);
    await noteCuts(c.env, session, cuts);
    return c.json(await describeSession(c.env, session));
  })
  .get("/sessions/:id/recording", async (c) => {
    const session = await latestSession(c);
    const room = readableRoom(c, session.room);
    const recording = await recordingOf(c.env, { ...session, room }, { withSource: maySeeSource(c) });
    return c.newResponse(c.req.method === "HEAD" ? null : sizedBody(recording), 200, {
      "Content-Length": String(recording.size),
      "Content-Type": "application/gzip",
      "Content-Disposition": `attachment; filename="${session.id}.tickreel"`,
      "Cache-Control": "no-store",
    });
  })
  .get("/sessions/:id/log", async (c) => {
    const query = readQuery(c, logQuerySchema);
    const source = await openLog(c.env, await readableSession(c));
    return c.body(streamOfChunks(logJson(source, query)), 200, { "Content-Type": "application/json" });
  });
