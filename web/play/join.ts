import { connect, type Room } from "../../client/index.ts";
import { local, session } from "../../client/storage.ts";
import { TickreelError } from "../../room/errors.ts";
import { NAME_PATTERN, ROOM_PATTERN } from "../../room/names.ts";
import { MAX_NAME_LENGTH } from "../../room/protocol/socket.ts";
import { parameter, rewriteAddress } from "../address.ts";
import { guestName } from "./guest-name.ts";

const NAME_KEY = "tickreel:name";

/** Where the play page goes next. What is left out stays as its address has it. */
export interface Move {
  /** With null, quick match picks one. */
  room?: string | null;
  watch?: boolean;
  name?: string;
}

/** Gives up the seat, if there is one, and joins again after this move. */
export type Rejoin = (move?: Move) => void;

/** Writes a move into the address, from which `join` reads. */
export function applyMove({ room, watch, name }: Move): void {
  if (room !== undefined) rewriteAddress({ room });
  // Options belong to the room that was left, or are fixed in the one that is named.
  if (room) rewriteAddress({ options: undefined });
  if (watch !== undefined) rewriteAddress({ watch: watch || undefined });
  if (name === undefined) return;
  local.set(NAME_KEY, name);
  rewriteAddress({ name: undefined });
}

function checkNames(game: string, room: string | undefined): void {
  if (!NAME_PATTERN.test(game)) {
    const rule = "a game's name has only lower-case letters, digits and hyphens";
    throw new TickreelError("not-found", `there is no game "${game}"; ${rule}`);
  }
  if (room && !ROOM_PATTERN.test(room)) {
    const rule = "a room's name is up to 64 letters, digits, dots, hyphens and underscores";
    throw new TickreelError("invalid-request", `${rule}, not "${room}"`);
  }
}

const resumeKey = (game: string, room: string): string => `tickreel:seat:${game}/${room}`;

/** The resume token that this tab left before a reload. */
function takeResume(game: string, room: string): string | undefined {
  const resume = session.get(resumeKey(game, room));
  session.set(resumeKey(game, room), null);
  return resume ?? undefined;
}

/** Stores the resume token only between pages, so that a duplicated tab does not take this one's seat. */
function keepThroughReload(game: string, room: Room): void {
  addEventListener("pagehide", () => room.resume && session.set(resumeKey(game, room.name), room.resume));
}

/** Connects to the room that the page's address names, or to any, and writes that into the address. */
export async function join(game: string): Promise<Room> {
  const named = parameter("room")?.trim();
  checkNames(game, named);
  const name = (parameter("name") || local.get(NAME_KEY) || guestName()).slice(0, MAX_NAME_LENGTH);
  const room = await connect({
    url: location.origin,
    game,
    name,
    room: named,
    resume: named && takeResume(game, named),
  });
  keepThroughReload(game, room);
  rewriteAddress({ room: room.name });
  return room;
}
