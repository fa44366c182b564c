/** Bytes whose length is known before they are read. */
export interface SizedBytes {
  size: number;
  bytes: AsyncGenerator<Uint8Array>;
}

export async function joinBytes({ size, bytes }: SizedBytes): Promise<Uint8Array<ArrayBuffer>> {
  const joined = new Uint8Array(size);
  let filled = 0;
  for await (const chunk of bytes) {
    joined.set(chunk, filled);
    filled += chunk.length;
  }
  return joined;
}

/** A stream that is made as it is read. As a body, the runtime may end it quietly at an error. */
export function streamOfChunks(chunks: AsyncGenerator<Uint8Array>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const step = await chunks.next();
      if (step.done) controller.close();
      else controller.enqueue(step.value);
    },
    async cancel() {
      await chunks.return(undefined);
    },
  });
}

/** A response's body. Only a stated length lets the client tell a whole one from one that a failure has cut. */
export function sizedBody({ size, bytes }: SizedBytes): ReadableStream<Uint8Array> {
  return streamOfChunks(bytes).pipeThrough(new FixedLengthStream(size));
}
