import { PLAIN } from "../room/abi/binary-frame.ts";
import { TickreelError } from "../room/errors.ts";
import { parseExact } from "../room/exact-json.ts";

const float = new DataView(new ArrayBuffer(8));
const utf8 = new TextDecoder();

/** Reads the parts of a binary frame, in order. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.#at === this.#bytes.length;
  }

  byte(): number {
    return this.#bytes[this.#skip(1)] ?? 0;
  }

  integer(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  bytes(count: number): Uint8Array {
    return this.#bytes.subarray(this.#skip(count), this.#at);
  }

  text(): string {
    return utf8.decode(this.bytes(this.integer()));
  }

  /** The value that a text holds. */
  value(): unknown {
    return parseExact(this.text());
  }

  /** The rest of a number that began with the byte `head`, and whose column held `before`. */
  number(head: number, before: number): number {
    const start = (head >> 4) & 7;
    float.setFloat64(0, head & PLAIN ? 0 : before);
    for (let at = start; at < start + (head & 15); at++) float.setUint8(at, float.getUint8(at) ^ this.byte());
    return float.getFloat64(0);
  }

  /** Moves on, and gives where it was. */
  #skip(count: number): number {
    if (this.#at + count > this.#bytes.length)
      throw new TickreelError("internal", `a binary frame of ${this.#bytes.length} bytes ends too soon`);
    this.#at += count;
    return this.#at - count;
  }
}
