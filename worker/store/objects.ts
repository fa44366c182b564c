import { MB } from "../../room/limits.ts";
import type { Env } from "../env.ts";

/** R2's smallest. Every part but the last must have the same size. */
const PART_BYTES = 5 * MB;

/** For a key that names its contents. R2 allows one write a second to a key, so a repeat writes nothing. */
export async function putOnce(env: Env, key: string, bytes: Uint8Array): Promise<void> {
  await env.BUCKET.put(key, bytes, { onlyIf: { etagDoesNotMatch: "*" } });
}

export async function getBytes(
  env: Env,
  key: string,
  range?: R2Range,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const object = await env.BUCKET.get(key, { range });
  return object ? new Uint8Array(await object.arrayBuffer()) : undefined;
}

/** Writes bytes of unknown length, holding one part at a time, and gives that length. */
export async function putChunks(env: Env, key: string, chunks: AsyncIterable<Uint8Array>): Promise<number> {
  const parts: R2UploadedPart[] = [];
  let upload: R2MultipartUpload | undefined;
  const part = new Uint8Array(PART_BYTES);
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

/** Deletes the objects under a prefix, or only those that `isUnused` picks. */
export async function deleteUnder(
  env: Env,
  prefix: string,
  isUnused: (key: string) => boolean = () => true,
): Promise<void> {
  let cursor: string | undefined;
  do {
    const page = await env.BUCKET.list({ prefix, cursor });
    const keys = page.objects.map(({ key }) => key).filter(isUnused);
    if (keys.length > 0) await env.BUCKET.delete(keys);
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
}
