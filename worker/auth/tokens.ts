import { toBase64url } from "@exodus/bytes/base64.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { hashText } from "../../room/hash.ts";

/** Who sent a request. */
export type Caller =
  | { role: "owner" | "anyone" }
  | { role: "ingester"; game: string }
  | { role: "link-holder"; session: string; expiresAt: number };

export function signatureOf(secret: string, claim: string): string {
  const encoder = new TextEncoder();
  return toBase64url(hmac(sha256, encoder.encode(secret), encoder.encode(claim)));
}

function sign(secret: string, claim: string): string {
  return `${claim}.${signatureOf(secret, claim)}`;
}

/** Comparing hashes takes a time that says nothing of how much of a secret was right. */
export function isSameSecret(a: string, b: string): boolean {
  return hashText(a) === hashText(b);
}

export function signIngestToken(secret: string, game: string): string {
  return sign(secret, `ingest.${game}`);
}

export function signLink(secret: string, session: string, expiresAt: number): string {
  return sign(secret, `link.${session}.${expiresAt}`);
}

/** Whom a token stands for. One that is forged, or that another secret signed, stands for anyone. */
export function identify(secret: string | undefined, token: string | undefined): Caller {
  if (!secret || !token) return { role: "anyone" };
  if (isSameSecret(token, secret)) return { role: "owner" };
  const [kind, subject = "", time] = token.split(".");
  if (kind === "ingest" && isSameSecret(token, signIngestToken(secret, subject))) {
    return { role: "ingester", game: subject };
  }
  if (kind === "link" && isSameSecret(token, signLink(secret, subject, Number(time)))) {
    return { role: "link-holder", session: subject, expiresAt: Number(time) };
  }
  return { role: "anyone" };
}
