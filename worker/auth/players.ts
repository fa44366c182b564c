import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { TickreelError } from "../../room/errors.ts";
import { hashText } from "../../room/hash.ts";
import { wordOf } from "../../room/names.ts";
import type { Identity } from "../../room/protocol/players.ts";
import { isSameSecret, signatureOf } from "./tokens.ts";

/*
 * A player's token is `<id>.<proof>`, and is checked without D1. A guest's id is a hash of its proof, so it depends on
 * no secret of the platform's. An account's proof is a signature. Neither id has the shape of the other, of a bot's,
 * or of the id that a room gives a player without a token.
 */

const PROOF_BYTES = 16;
/** 96 bits, in hex. */
const DIGEST_LENGTH = 24;

function digestOf(text: string): string {
  return hashText(JSON.stringify(text)).slice(0, DIGEST_LENGTH);
}

function guestId(game: string, proof: string): string {
  return `guest-${digestOf(`${game}.${proof}`)}`;
}

function accountProof(secret: string, game: string, player: string): string {
  return signatureOf(secret, `player.${game}.${player}`);
}

/** A new guest of a game. Nothing is stored. */
export function newGuest(game: string): Identity {
  const proof = bytesToHex(randomBytes(PROOF_BYTES));
  const player = guestId(game, proof);
  return { player, token: `${player}.${proof}` };
}

/** The player for one of the maker's own accounts. It is the same each time. */
export function accountIdentity(secret: string, game: string, id: string): Identity {
  const player = `account-${wordOf(id, "id")}-${digestOf(id)}`;
  return { player, token: `${player}.${accountProof(secret, game, player)}` };
}

/** The id of the player whom a token stands for, or `unauthorized`. */
export function identifyPlayer(secret: string | undefined, game: string, token: string): string {
  const [, player = "", kind, proof = ""] =
    /^((guest|account)-[a-z0-9-]+)\.([\w-]+)$/.exec(token.trim()) ?? [];
  if (kind === "guest" && player === guestId(game, proof)) return player;
  if (kind === "account" && secret && isSameSecret(proof, accountProof(secret, game, player))) return player;
  const signed = kind === "account" ? ", or was made before the owner's token changed" : "";
  const why = kind
    ? `is damaged, or is another game's${signed}`
    : "is not a token, and an id or a name will not do";
  throw new TickreelError("unauthorized", `the player's token ${why}; POST /games/${game}/players gives one`);
}
