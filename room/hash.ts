import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";

/** SHA-256 in hex, at once. For short text; `hashBytes` is much faster on large input. */
export function hashText(text: string): string {
  return hex.encode(sha256(new TextEncoder().encode(text)));
}

/** SHA-256 in hex. */
export async function hashBytes(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return hex.encode(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}
