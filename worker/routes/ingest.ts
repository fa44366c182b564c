import { Hono } from "hono";
import { TickreelError } from "../../room/errors.ts";
import { KB, MAX_SEGMENT_BYTES } from "../../room/limits.ts";
import { ingestQuerySchema, ingestRequestSchema } from "../../room/protocol/ingest.ts";
import { findMember, readMember, sourceOfBytes } from "../../room/recording/gzip.ts";
import { callerOf, type RequestContext, refusal } from "../auth/access.ts";
import type { Caller } from "../auth/tokens.ts";
import type { Env } from "../env.ts";
import { ingest } from "../ingest/ingest.ts";
import { parseJson, readBody, readQuery, tooLarge } from "./request.ts";

/** A segment, with the game and the room around it. */
const MAX_INGEST_BYTES = MAX_SEGMENT_BYTES + KB;

/** JSON never begins as gzip does, so the bytes say more surely than a header whether they are zipped. */
async function unzipIfZipped(bytes: Uint8Array): Promise<Uint8Array> {
  if ((await findMember(sourceOfBytes(bytes.subarray(0, 3)), 0)) !== 0) return bytes;
  const member = await readMember(sourceOfBytes(bytes), 0, MAX_INGEST_BYTES);
  if (member === "too-large") throw tooLarge("the segment, once unzipped,", MAX_SEGMENT_BYTES);
  if (member === "damaged" || member.end !== bytes.length) {
    throw new TickreelError(
      "invalid-request",
      "the body is not one whole gzip member; it may be cut or damaged",
    );
  }
  return member.data;
}

async function receive(c: RequestContext, caller: Caller): Promise<Response> {
  if (caller.role !== "owner" && caller.role !== "ingester")
    throw refusal(c, "without an ingest token, ingest");
  const { import: imported } = readQuery(c, ingestQuerySchema);
  if (imported && caller.role !== "owner") throw refusal(c, "an import");
  const body = await unzipIfZipped(await readBody(c, MAX_INGEST_BYTES, "the segment"));
  const request = parseJson(body, ingestRequestSchema);
  if (caller.role === "ingester" && caller.game !== request.game)
    throw refusal(c, `a segment of ${request.game}`);
  return c.json(await ingest(c.env, request, { imported }));
}

export const INGEST_PATH = "/sessions/ingest";

export const ingestRoutes = new Hono<{ Bindings: Env }>().post(INGEST_PATH, (c) => receive(c, callerOf(c)));

/** The same route for the platform's own rooms. They record even where no token is set, and get errors thrown. */
export const roomIngestRoutes = new Hono<{ Bindings: Env }>()
  .post(INGEST_PATH, (c) => receive(c, { role: "owner" }))
  .onError((error) => {
    throw error;
  });
