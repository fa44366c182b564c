import { messageOf } from "../../room/errors.ts";
import { KB, MB } from "../../room/limits.ts";
import type { ByteSource } from "../../room/recording/gzip.ts";
import type { Env } from "../env.ts";

/** R2's smallest. Every part but the last must have the same size. */
const PART_BYTES = 5 * MB;
/** Most files fit in this, and need no room for a whole part. */
const FIRST_PART_BYTES = 64 * KB;
const WINDOW_BYTES = MB;
/** R2's code for a range that starts past the end of its object. */
const INVALID_RANGE = "(10039)";

/** For a key that always gets the same bytes. R2 allows one write a second to a key, so a repeat writes nothing. */
export async function putOnce(env: Env, key: string, bytes: Uint8Array): Promise<void> {
  await env.BUCKET.put(key, bytes, { onlyIf: { etagDoesNotMatch: "*" } });
}

/** Resolves to nothing when there is no such object. A range that passes its end is short, or empty. */
export async function getBytes(
  env: Env,
  key: string,
  range?: R2Range,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  try {
    const object = await env.BUCKET.get(key, { range });
    return object ? new Uint8Array(await object.arrayBuffer()) : undefined;
  } catch (error) {
    if (messageOf(error).includes(INVALID_RANGE)) return new Uint8Array();
    throw error;
  }
}

/** An object of a known size, for a reader that goes through it in small steps. */
export function sourceOfObject(env: Env, key: string, size: number): ByteSource {
  let window = { offset: 0, bytes: new Uint8Array() };
  return {
    size,
    async read(offset, length) {
      const end = Math.min(offset + length, size);
      if (offset < window.offset || end > window.offset + window.bytes.length) {
        const bytes = await getBytes(env, key, { offset, length: Math.max(length, WINDOW_BYTES) });
        window = { offset, bytes: bytes ?? new Uint8Array() };
      }
      return window.bytes.subarray(offset - window.offset, end - window.offset);
    },
  };
}

/** Writes bytes of unknown length, holding one part at a time, and gives that length. */
export async function putChunks(env: Env, key: string, chunks: AsyncIterable<Uint8Array>): Promise<number> {
  const parts: R2UploadedPart[] = [];
  let upload: R2MultipartUpload | undefined;
  let part = new Uint8Array(FIRST_PART_BYTES);
  let filled = 0;
  try {
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        if (filled === PART_BYTES) {
          upload ??= await env.BUCKET.createMultipartUpload(key);
          parts.push(await upload.uploadPart(parts.length + 1, part));
          filled = 0;
        }
        const taken = chunk.subarray(0, PART_BYTES - filled);
        if (filled + taken.length > part.length) {
          const whole = new Uint8Array(PART_BYTES);
          whole.set(part);
          part = whole;
        }
        part.set(taken, filled);
        filled += taken.length;
        chunk = chunk.subarray(taken.length);
      }
    }
    const rest = part.slice(0, filled);
    if (upload) await upload.complete([...parts, await upload.uploadPart(parts.length + 1, rest)]);
    else await env.BUCKET.put(key, rest);
    return parts.length * PART_BYTES + filled;
  } catch (error) {
    // R2 drops an upload by itself after a week, so the first error is the one that matters.
    await upload?.abort().catch(() => {});
    throw error;
  }
}

/** The objects under a prefix, a page at a time. */
export async function* listUnder(env: Env, prefix: string): AsyncGenerator<R2Object[]> {
  let cursor: string | undefined;
  do {
    const page = await env.BUCKET.list({ prefix, cursor });
    yield page.objects;
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
}

/** Deletes up to 1,000 objects. */
export async function deleteObjects(env: Env, keys: string[]): Promise<void> {
  if (keys.length > 0) await env.BUCKET.delete(keys);
}

/** Deletes the objects under a prefix, or only those that `isUnused` picks. */
export async function deleteUnder(
  env: Env,
  prefix: string,
  isUnused: (key: string) => boolean = () => true,
): Promise<void> {
  for await (const page of listUnder(env, prefix))
    await deleteObjects(env, page.map(({ key }) => key).filter(isUnused));
}
