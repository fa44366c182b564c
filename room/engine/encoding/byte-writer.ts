import { PLAIN } from "../../abi/binary-frame.ts";

const FIRST_SIZE = 256;
/** A buffer that has grown past this, as for a whole frame, is let go after use. */
const KEPT_SIZE = 65_536;

const floats = new DataView(new ArrayBuffer(16));

function leadingZeroBytes(high: number, low: number): number {
  return (high === 0 ? 32 + Math.clz32(low) : Math.clz32(high)) >> 3;
}

/** How many of eight bytes are left without the zeros at either end. */
function spanOf(high: number, low: number): number {
  const last = low || high;
  if (last === 0) return 0;
  const trailing = (31 - Math.clz32(last & -last) + (low === 0 ? 32 : 0)) >> 3;
  return 8 - trailing - leadingZeroBytes(high, low);
}

/** Writes the parts of a binary frame, into a buffer that it uses again. */
export class ByteWriter {
  #bytes = new Uint8Array(FIRST_SIZE);
  #length = 0;

  byte(value: number): void {
    this.#reserve(1);
    this.#bytes[this.#length++] = value;
  }

  /** A safe integer that is not negative. */
  integer(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.byte(0x80 | (rest % 0x80));
    this.byte(rest);
  }

  bytes(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  text(text: string): void {
    const bytes = new TextEncoder().encode(text);
    this.integer(bytes.length);
    this.bytes(bytes);
  }

  /** A number, for a reader that holds `before`. Close numbers share their first bytes, and round ones end in zeros. */
  number(value: number, before: number): void {
    floats.setFloat64(0, value);
    floats.setFloat64(8, before);
    const [high, low] = [floats.getInt32(0), floats.getInt32(4)];
    const [highChange, lowChange] = [high ^ floats.getInt32(8), low ^ floats.getInt32(12)];
    // The bits of a NaN vary by host.
    if (Number.isNaN(before) || spanOf(high, low) <= spanOf(highChange, lowChange))
      this.#bits(PLAIN, high, low);
    else this.#bits(0, highChange, lowChange);
  }

  /** Leaves room for a mask of this many bits, and gives where. */
  mask(bits: number): number {
    const at = this.#length;
    for (let bit = 0; bit < bits; bit += 8) this.byte(0);
    return at;
  }

  setBit(maskAt: number, bit: number): void {
    const at = maskAt + (bit >> 3);
    this.#bytes[at] = (this.#bytes[at] ?? 0) | (1 << (bit & 7));
  }

  /** What was written since the last call. */
  take(): Uint8Array<ArrayBuffer> {
    const taken = this.#bytes.slice(0, this.#length);
    if (this.#bytes.length > KEPT_SIZE) this.#bytes = new Uint8Array(FIRST_SIZE);
    this.#length = 0;
    return taken;
  }

  #bits(flag: number, high: number, low: number): void {
    const start = leadingZeroBytes(high, low) & 7;
    const span = spanOf(high, low);
    this.byte(flag | (start << 4) | span);
    for (let at = start; at < start + span; at++) this.byte((at < 4 ? high : low) >>> (24 - 8 * (at & 3)));
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const grown = new Uint8Array(2 * (this.#length + count));
    grown.set(this.#bytes);
    this.#bytes = grown;
  }
}
