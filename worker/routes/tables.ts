import { Hono } from "hono";
import { z } from "zod";
import { TABLE_FILES, TABLES, type TableName } from "../../analysis/table/names.ts";
import { MAX_TICK } from "../../room/abi/entry.ts";
import { TickreelError } from "../../room/errors.ts";
import type { ErrorAnswer } from "../../room/protocol/error.ts";
import { tableQuerySchema } from "../../room/protocol/export.ts";
import { type RequestContext, readableSession } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { awaitTable, TABLE_WAIT_MS, tableStatus, type Wanted } from "../jobs/await-table.ts";
import {
  findTableFile,
  openTableFile,
  SUPERSEDED_MS,
  type TableFile,
  tableRevision,
  touchTableFile,
} from "../store/table-files.ts";
import { parseByteRange } from "./byte-range.ts";
import { withLatestPlay } from "./live-session.ts";
import { readQuery } from "./request.ts";

const JUST_BUILT_MS = 5000;

async function readWanted(c: RequestContext, name: TableName): Promise<Wanted & { rev?: number }> {
  const session = await readableSession(c);
  const { from = 0, to = MAX_TICK, rev } = readQuery(c, tableQuerySchema);
  return { session, address: { name, fromTick: from, toTick: to }, rev };
}

/** The revision, then the file's own random name, since a table that is built again may differ in its bytes. */
function etagOf({ rev, key }: TableFile): string {
  return `"${rev}-${key.slice(key.lastIndexOf("/") + 1, key.lastIndexOf("."))}"`;
}

/** The file that a reader of ranges is in the middle of: the one that it names, or else the last that was built. */
async function findBeingRead(
  c: RequestContext,
  { session, address }: Wanted,
): Promise<TableFile | undefined> {
  const [, rev] = /^"(\d+)-/.exec(c.req.header("If-Range") ?? c.req.header("If-Match") ?? "") ?? [];
  const named = rev === undefined ? undefined : await findTableFile(c.env, session, address, Number(rev));
  const file = named ?? (await findTableFile(c.env, session, address));
  // Nobody is still reading one that has lain unused for so long, and it may be far behind the session.
  return file && (named || file.usedAt > Date.now() - SUPERSEDED_MS) ? file : undefined;
}

/** One who polls must come to a file, so the room is not asked again for a build that is under way or just done. */
async function isBeingPolled(env: Env, wanted: Wanted): Promise<boolean> {
  const { state } = await tableStatus(env, wanted);
  if (state !== "ready") return state === "queued" || state === "building";
  const file = await findTableFile(env, wanted.session, wanted.address);
  return file !== undefined && file.usedAt > Date.now() - JUST_BUILT_MS;
}

/** Resolves to nothing while the file is still being built. */
async function chooseFile(
  c: RequestContext,
  wanted: Wanted & { rev?: number },
  waitMs: number,
): Promise<TableFile | undefined> {
  const { session, address, rev } = wanted;
  if (rev === undefined) {
    const beingRead = c.req.header("Range") ? await findBeingRead(c, wanted) : undefined;
    if (beingRead) return beingRead;
    const isPoll = waitMs === 0 && (await isBeingPolled(c.env, wanted));
    return awaitTable(
      c.env,
      { session: isPoll ? session : await withLatestPlay(c.env, session), address },
      waitMs,
    );
  }
  const isCurrent = rev === tableRevision(session, address);
  if (isCurrent && !(await awaitTable(c.env, wanted, waitMs))) return undefined;
  const file = await findTableFile(c.env, session, address, rev);
  if (file) return file;
  throw new TickreelError(
    "not-found",
    `this table has no revision ${rev}, or no longer; ask without ?rev= for the newest`,
  );
}

async function serveFile(c: RequestContext, { session }: Wanted, file: TableFile): Promise<Response> {
  await touchTableFile(c.env, file);
  const etag = etagOf(file);
  const location = new URL(`/sessions/${session.id}/${TABLE_FILES[file.name]}`, c.req.url);
  location.search = new URLSearchParams({ ...c.req.query(), rev: String(file.rev) }).toString();
  c.header("ETag", etag);
  c.header("Accept-Ranges", "bytes");
  c.header("Cache-Control", "private, no-cache");
  c.header("Content-Location", location.pathname + location.search);

  const matches = (header: string): boolean => header.trim() === "*" || header.includes(etag);
  const refuse = (status: 412 | 416, message: string): Response =>
    c.json(
      { error: { code: status === 412 ? "conflict" : "out-of-range", message } } satisfies ErrorAnswer,
      status,
    );
  if (!matches(c.req.header("If-Match") ?? "*")) return refuse(412, `the file's ETag is now ${etag}`);
  if (matches(c.req.header("If-None-Match") ?? "")) return c.body(null, 304);

  const isSameFile = (c.req.header("If-Range") ?? etag) === etag;
  const range = isSameFile ? parseByteRange(c.req.header("Range"), file.bytes) : undefined;
  if (range === "unsatisfiable") {
    c.header("Content-Range", `bytes */${file.bytes}`);
    return refuse(416, `the range lies outside the file's ${file.bytes} bytes`);
  }
  const body = c.req.method === "HEAD" ? null : await openTableFile(c.env, file, range);
  if (body === undefined) throw new TickreelError("unavailable", "the file has just expired; ask again");
  if (range)
    c.header("Content-Range", `bytes ${range.offset}-${range.offset + range.length - 1}/${file.bytes}`);
  return c.newResponse(body, range ? 206 : 200, {
    "Content-Type": "application/vnd.apache.parquet",
    "Content-Length": String(range?.length ?? file.bytes),
    "Content-Disposition": `attachment; filename="${session.id}.${file.name}.parquet"`,
  });
}

async function serveTable(c: RequestContext, name: TableName): Promise<Response> {
  const wanted = await readWanted(c, name);
  const isAsync = /\brespond-async\b/i.test(c.req.header("Prefer") ?? "");
  const file = await chooseFile(c, wanted, isAsync ? 0 : TABLE_WAIT_MS);
  if (file) return serveFile(c, wanted, file);
  const status = await tableStatus(c.env, wanted);
  if (isAsync) return c.json(status, 202, { "Preference-Applied": "respond-async", "Retry-After": "1" });
  throw new TickreelError(
    "unavailable",
    `the table is ${Math.floor(status.progress * 100)}% built; ask again shortly`,
  );
}

export const tablesRoutes = new Hono<{ Bindings: Env }>().get("/sessions/:id/export", async (c) => {
  const { table } = readQuery(c, z.object({ table: z.enum(TABLES).default("state") }));
  return c.json(await tableStatus(c.env, await readWanted(c, table)));
});
for (const name of TABLES) tablesRoutes.get(`/sessions/:id/${TABLE_FILES[name]}`, (c) => serveTable(c, name));
