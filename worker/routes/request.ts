import { concatBytes } from "@noble/hashes/utils.js";
import type { z } from "zod";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { KB, MB } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import { nameSchema } from "../../room/recording/segment.ts";
import { formatBytes } from "../../room/units.ts";
import type { RequestContext } from "../auth/access.ts";

/** For bodies other than segments and builds. */
const MAX_BODY_BYTES = 64 * KB;

/** How much of a body that no route read is still taken in, and for how long. */
const DRAIN = { bytes: 64 * MB, ms: 1000 };

/** Closing a connection on a body that is still arriving resets it, and the sender never sees why it was refused. */
export async function drainBody(c: RequestContext): Promise<void> {
  const { body } = c.req.raw;
  if (!body || body.locked || Number(c.req.header("Content-Length")) > DRAIN.bytes) return;
  await body.pipeTo(new WritableStream(), { signal: AbortSignal.timeout(DRAIN.ms) }).catch(() => {});
}

export function tooLarge(what: string, maxBytes: number): TickreelError {
  return new TickreelError("too-large", `${what} is over the limit of ${formatBytes(maxBytes)}`);
}

/** The request's body. One that passes `maxBytes` is refused as soon as that shows. */
export async function readBody(
  c: RequestContext,
  maxBytes: number,
  what = "the body",
): Promise<Uint8Array<ArrayBuffer>> {
  if (Number(c.req.header("Content-Length")) > maxBytes) throw tooLarge(what, maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(what, maxBytes);
    chunks.push(chunk);
  }
  return concatBytes(...chunks);
}

export function parseJson<S extends z.ZodType>(bytes: Uint8Array, schema: S, what = "the body"): z.output<S> {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes));
  } catch (cause) {
    throw new TickreelError("invalid-request", `${what} is not JSON in UTF-8: ${messageOf(cause)}`, {
      cause,
    });
  }
  return parseAs(schema, json, "invalid-request", what);
}

/** A small JSON body, whatever its Content-Type says, since `curl -d` gets that wrong. */
export async function readJson<S extends z.ZodType>(c: RequestContext, schema: S): Promise<z.output<S>> {
  return parseJson(await readBody(c, MAX_BODY_BYTES), schema);
}

/** As `readJson`, where no body at all means `{}`. */
export async function readOptionalJson<S extends z.ZodType>(
  c: RequestContext,
  schema: S,
): Promise<z.output<S>> {
  const bytes = await readBody(c, MAX_BODY_BYTES);
  return bytes.length > 0 ? parseJson(bytes, schema) : schema.parse({});
}

export function readQuery<S extends z.ZodType>(c: RequestContext, schema: S): z.output<S> {
  return parseAs(schema, c.req.query(), "invalid-request", "the query");
}

/** A route's parameter that is a slug or an id. */
export function readName(c: RequestContext, parameter: string, schema = nameSchema): string {
  return parseAs(schema, c.req.param(parameter), "invalid-request", `the ${parameter} in the path`);
}
