import { packLifting, unpack } from "../exact-json.ts";

/*
 * A port's messages as bytes, for a transport that has no structured clone: the length of the JSON, exact JSON,
 * then the columns that were lifted out of it.
 */

const COLUMN_TYPES = { Float64Array, Int32Array, BigInt64Array };
const LENGTH_BYTES = 4;
/** Exact JSON doubles the "$" of a real string, so none can be taken for this. */
const COLUMN = /^\$c:(Float64Array|Int32Array|BigInt64Array):(\d+)$/;

/** A port's request or reply as bytes. */
export function encodeMessage(message: unknown): Uint8Array<ArrayBuffer> {
  const columns: Uint8Array[] = [];
  const packed = packLifting(message, (value) => {
    columns.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return `$c:${value.constructor.name}:${value.byteLength}`;
  });
  const json = new TextEncoder().encode(JSON.stringify(packed));
  const parts = [json, ...columns];
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, LENGTH_BYTES));
  new DataView(bytes.buffer).setUint32(0, json.length);
  let offset = LENGTH_BYTES;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** The reverse of `encodeMessage`. */
export function decodeMessage(bytes: ArrayBuffer): unknown {
  const length = new DataView(bytes).getUint32(0);
  const text = new TextDecoder().decode(new Uint8Array(bytes, LENGTH_BYTES, length));
  let offset = LENGTH_BYTES + length;

  function restoreColumn(_key: string, value: unknown): unknown {
    const match = typeof value === "string" && COLUMN.exec(value);
    if (!match) return value;
    const start = offset;
    offset += Number(match[2]);
    // The pattern admits only these names.
    return new COLUMN_TYPES[match[1] as keyof typeof COLUMN_TYPES](bytes.slice(start, offset));
  }

  // A reviver slows parsing severalfold, and most messages have no use for one.
  return unpack(JSON.parse(text, text.includes('"$c:') ? restoreColumn : undefined));
}
