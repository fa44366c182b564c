import { MB } from "../../room/limits.ts";
import type { Env } from "../env.ts";

/** R2's smallest. Every part but the last must have the same size. */
export const PART_BYTES = 5 * MB;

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
  let pending: Uint8Array[] = [];
  let total = 0;
  const takePending = (): Blob => {
    const part = new Blob(pending);
    pending = [];
    return part;
  };
  try {
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        const room = (parts.length + 1) * PART_BYTES - total;
        if (room === 0) {
          upload ??= await env.BUCKET.createMultipartUpload(key);
          parts.push(await upload.uploadPart(parts.length + 1, takePending()));
          continue;
        }
        // A copy, since the source may use its buffer again.
        pending.push(chunk.slice(0, room));
        total += Math.min(room, chunk.length);
        chunk = chunk.subarray(room);
      }
    }
    if (upload) await upload.complete([...parts, await upload.uploadPart(parts.length + 1, takePending())]);
    else await env.BUCKET.put(key, takePending());
    return total;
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
