const MIN_PART_BYTES = 5 * 1024 * 1024;

/** R2 in memory, with the limits that production has and the local runtime lacks. */
export class StrictBucket {
  objects = new Map<string, Uint8Array>();
  /** The keys of multipart uploads that were neither completed nor aborted. */
  uploads = new Set<string>();
  /** R2 may give fewer than the 1,000 that it can. */
  pageSize = 1000;
  #cloud;

  constructor(cloud) {
    this.#cloud = cloud;
  }

  keys(prefix = "") {
    return [...this.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  }

  #call(perform) {
    this.#cloud.spend("subrequests", 1);
    return this.#cloud.call("R2", perform);
  }

  #bytesOf(value) {
    this.#cloud.require(
      typeof value === "string" || value instanceof Uint8Array,
      "R2 needs to know the length",
    );
    return new Uint8Array(Buffer.from(value));
  }

  #store(key, bytes) {
    this.#cloud.require(
      !this.objects.has(key),
      `R2 takes one write a second to a key, and ${key} was written twice`,
    );
    this.objects.set(key, bytes);
    return { key };
  }

  put(key, value, { onlyIf } = {}) {
    const bytes = this.#bytesOf(value);
    return this.#call(() =>
      onlyIf?.etagDoesNotMatch === "*" && this.objects.has(key) ? null : this.#store(key, bytes),
    );
  }

  get(key, { range: { offset = 0, length = Infinity } = {} } = {}) {
    return this.#call(() => {
      const bytes = this.objects.get(key);
      if (offset > 0 && offset >= bytes?.length)
        throw new Error("get: The requested range is not satisfiable (10039)");
      return bytes
        ? Object.assign(new Response(bytes.slice(offset, offset + length)), { size: bytes.length })
        : null;
    });
  }

  delete(keys) {
    this.#cloud.require([keys].flat().length <= 1000, "R2 deletes 1,000 keys at a time");
    return this.#call(() => {
      for (const key of [keys].flat()) this.objects.delete(key);
    });
  }

  list({ prefix, cursor = "" }) {
    return this.#call(() => {
      const rest = this.keys(prefix).filter((key) => key > cursor);
      const page = rest.slice(0, this.pageSize);
      return {
        objects: page.map((key) => ({ key, size: this.objects.get(key).length })),
        truncated: rest.length > page.length,
        cursor: page.at(-1),
      };
    });
  }

  createMultipartUpload(key) {
    const stored = new Map();
    const complete = (parts) => {
      const chunks = parts.map(({ partNumber }) => stored.get(partNumber));
      const [size, ...others] = chunks.map(({ length }) => length);
      const last = others.pop() ?? size;
      const areEven = size >= MIN_PART_BYTES && others.every((other) => other === size) && last <= size;
      this.#cloud.require(areEven, "R2's parts must be of one size, at least 5 MiB, and the last no larger");
      this.uploads.delete(key);
      return this.#store(key, new Uint8Array(Buffer.concat(chunks)));
    };
    return this.#call(() => {
      this.uploads.add(key);
      return {
        uploadPart: (partNumber, value) =>
          this.#call(() => stored.set(partNumber, this.#bytesOf(value)) && { partNumber }),
        complete: (parts) => this.#call(() => complete(parts)),
        abort: () => this.#call(() => this.uploads.delete(key)),
      };
    });
  }
}
