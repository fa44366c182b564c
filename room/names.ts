/** Session ids, game slugs and track producers: safe in a URL, a key and a file name. */
export const NAME_PATTERN = /^[a-z0-9][a-z0-9-]{0,63}$/;

/** Players make these up, so more is allowed: whatever needs no escaping in a URL. */
export const ROOM_PATTERN = /^\w[\w.-]{0,63}$/;

/** Words that routes put where a session's id goes. */
export const RESERVED_SESSION_IDS: readonly string[] = ["last", "ingest"];

/** The start of a name as lower-case letters and digits, which makes an id easy to know in a table. */
export function wordOf(name: string, fallback: string): string {
  const word = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");
  return word.slice(0, 12) || fallback;
}

/** The ids of this many bots: `bot-1` and up. */
export function botNames(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `bot-${index + 1}`);
}

/** A build's hash as messages give it. */
export function shortHash(hash: string): string {
  return hash.slice(0, 8);
}

const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

/** A new name for a session or a room: 60 random bits, without the letters that read as digits. */
export function randomName(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => ALPHABET[byte % 32]).join("");
}
