/** Session ids, game slugs and track producers: safe in a URL, a key and a file name. */
export const NAME_PATTERN = /^[a-z0-9][a-z0-9-]{0,63}$/;

/** Players make these up, so more is allowed: whatever needs no escaping in a URL. */
export const ROOM_PATTERN = /^\w[\w.-]{0,63}$/;

/** Words that routes put where a session's id goes. */
export const RESERVED_SESSION_IDS: readonly string[] = ["last", "ingest"];

const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

/** A new name for a session or a room: 60 random bits, without the letters that read as digits. */
export function randomName(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => ALPHABET[byte % 32]).join("");
}
