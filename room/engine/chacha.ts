/*
 * ChaCha20's block function, with a 64-bit counter. A cipher library takes several microseconds to set up a call,
 * and each bot starts a stream on every tick. The tests compare this with OpenSSL.
 */

/** "expand 32-byte k". */
const CONSTANTS = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
const DOUBLE_ROUNDS = 10;

const input = new Int32Array(16);
input.set(CONSTANTS);

/** Mixes four words of a block. The casts say that a block has 16 words. */
function quarterRound(x: Int32Array, i: number, j: number, k: number, l: number): void {
  let a = x[i] as number;
  let b = x[j] as number;
  let c = x[k] as number;
  let d = x[l] as number;
  a = (a + b) | 0;
  d = rotate(d ^ a, 16);
  c = (c + d) | 0;
  b = rotate(b ^ c, 12);
  a = (a + b) | 0;
  d = rotate(d ^ a, 8);
  c = (c + d) | 0;
  x[i] = a;
  x[j] = rotate(b ^ c, 7);
  x[k] = c;
  x[l] = d;
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

/** A key's eight words, from its 64 hex digits. */
export function keyWords(hex: string): Int32Array {
  const byteAt = (index: number): number => Number.parseInt(hex.slice(2 * index, 2 * index + 2), 16);
  return Int32Array.from({ length: 8 }, (_, word) =>
    [0, 1, 2, 3].reduce((sum, byte) => sum | (byteAt(4 * word + byte) << (8 * byte)), 0),
  );
}

/** Writes the 16 words of one block of a key stream to `out`. The counter and the nonce have two words each. */
export function chachaBlock(
  key: Int32Array,
  counter: number,
  nonce: readonly [number, number],
  out: Int32Array,
): void {
  input.set(key, 4);
  input[12] = counter;
  input[13] = counter / 2 ** 32;
  input[14] = nonce[0];
  input[15] = nonce[1];
  out.set(input);
  for (let round = 0; round < DOUBLE_ROUNDS; round++) {
    quarterRound(out, 0, 4, 8, 12);
    quarterRound(out, 1, 5, 9, 13);
    quarterRound(out, 2, 6, 10, 14);
    quarterRound(out, 3, 7, 11, 15);
    quarterRound(out, 0, 5, 10, 15);
    quarterRound(out, 1, 6, 11, 12);
    quarterRound(out, 2, 7, 8, 13);
    quarterRound(out, 3, 4, 9, 14);
  }
  // Both have 16 words.
  for (let word = 0; word < 16; word++) out[word] = (out[word] as number) + (input[word] as number);
}
