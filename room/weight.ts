/** Roughly the bytes of a name and a number, as JSON. */
const VALUE_WEIGHT = 24;

/** Roughly the bytes of plain data, as JSON. It costs far less than writing the text. */
export function weightOf(value: unknown): number {
  if (typeof value === "string" || value instanceof Uint8Array) return VALUE_WEIGHT + value.length;
  if (typeof value !== "object" || value === null) return VALUE_WEIGHT;
  let weight = 0;
  for (const part of Object.values(value)) weight += weightOf(part);
  return weight;
}
