import { Hono } from "hono";
import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { KB, MAX_SEGMENT_BYTES } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import {
  batchJson,
  type IngestBatch,
  type IngestBatchAnswer,
  ingestBatchSchema,
  ingestQuerySchema,
  ingestRequestSchema,
} from "../../room/protocol/ingest.ts";
import { findMember, readMember, sourceOfBytes } from "../../room/recording/gzip.ts";
import { callerOf, type RequestContext, refusal } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { ingest } from "../ingest/ingest.ts";
import { parseJson, readBody, readQuery, tooLarge } from "./request.ts";

/** The pieces, with the commas between them and the game and the room around them. */
const MAX_INGEST_BYTES = MAX_SEGMENT_BYTES + 2 * KB;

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

/** The body, which has either one `segment` or several `segments`. */
async function readBatch(c: RequestContext): Promise<IngestBatch & { isSingle: boolean }> {
  const bytes = await unzipIfZipped(await readBody(c, MAX_INGEST_BYTES, "the segment"));
  const body = parseJson(bytes, z.looseObject({}));
  if ("segments" in body)
    return { ...parseAs(ingestBatchSchema, body, "invalid-request", "the body"), isSingle: false };
  const { segment, ...address } = parseAs(ingestRequestSchema, body, "invalid-request", "the body");
  return { ...address, segments: [segment], isSingle: true };
}

const INGEST_PATH = "/sessions/ingest";

export const ingestRoutes = new Hono<{ Bindings: Env }>().post(INGEST_PATH, async (c) => {
  const caller = callerOf(c);
  if (caller.role !== "owner" && caller.role !== "ingester")
    throw refusal(c, "without an ingest token, ingest");
  const { import: isImport, sweep } = readQuery(c, ingestQuerySchema);
  if (caller.role !== "owner" && isImport) throw refusal(c, "an import");
  if (caller.role !== "owner" && sweep === false) throw refusal(c, "holding back the sweep");
  const batch = await readBatch(c);
  if (caller.role === "ingester" && caller.game !== batch.game)
    throw refusal(c, `a segment of ${batch.game}`);
  const asOwner = isImport ? "import" : "owner";
  const answers = await ingest(c.env, batch, { sender: caller.role === "owner" ? asOwner : "token", sweep });
  return c.json(batch.isSingle ? answers[0] : ({ answers } satisfies IngestBatchAnswer));
});

/** The same route for the platform's own rooms. They record even where no token is set, and get errors thrown. */
const roomIngestRoutes = new Hono<{ Bindings: Env }>()
  .post(INGEST_PATH, async (c) =>
    c.json({ answers: await ingest(c.env, await readBatch(c), { sender: "room" }) }),
  )
  .onError((error) => {
    throw error;
  });

/** Stores a room's batch, given as JSON texts. It calls the route in process, since a request may make only 32 to Workers. */
export async function ingestFromRoom(
  env: Env,
  address: Omit<IngestBatch, "segments">,
  pieces: string[],
): Promise<void> {
  await roomIngestRoutes.request(INGEST_PATH, { method: "POST", body: batchJson(address, pieces) }, env);
}
