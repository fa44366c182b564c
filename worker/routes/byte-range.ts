export interface ByteRange {
  offset: number;
  length: number;
}

/** What a `Range` header asks of `size` bytes. As HTTP allows, one that is malformed or has several ranges is ignored. */
export function parseByteRange(
  header: string | undefined,
  size: number,
): ByteRange | "unsatisfiable" | undefined {
  const [, first, last] = /^bytes=\s*(\d*)-(\d*)\s*$/i.exec(header ?? "") ?? [];
  if (!first && !last) return undefined;
  if (first && last && Number(last) < Number(first)) return undefined;
  const offset = first ? Number(first) : Math.max(0, size - Number(last));
  const end = first && last ? Math.min(Number(last) + 1, size) : size;
  return offset < end ? { offset, length: end - offset } : "unsatisfiable";
}
