import { type ConnectOptions, connect, type Room } from "../../client/index.ts";
import { local, session } from "../../client/storage.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { NAME_PATTERN, ROOM_PATTERN } from "../../room/names.ts";
import { MAX_NAME_LENGTH } from "../../room/protocol/socket.ts";
import { hasFlag, parameter, rewriteAddress } from "../address.ts";
import { connectAsGuest } from "./guests.ts";
import type { Visit } from "./live-room.ts";

const NAME_KEY = "tickreel:name";

/** Where the play page goes next. What is left out stays as its address has it. */
export interface Move {
  /** With null, quick match picks one. */
  room?: string | null;
  watch?: boolean;
  name?: string;
  /** Gives up what the address asked for and was refused: its options, or its player's token. */
  without?: "options" | "player";
}

/** Gives up the seat, if there is one, and joins again after this move. */
export type Rejoin = (move?: Move) => void;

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

function optionsInAddress(): ConnectOptions["options"] {
  try {
    return JSON.parse(parameter("options") || "null") ?? undefined;
  } catch (cause) {
    throw new TickreelError("invalid-request", `the address's options are not JSON: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** The token of `#player=`, for a site with accounts of its own. It leaves the address, which a view can read. */
function givenPlayer(game: string, { without }: Move): string | undefined {
  const key = `tickreel:player:${game}`;
  if (without === "player") session.set(key, null);
  const token = new URLSearchParams(location.hash.slice(1)).get("player") ?? parameter("player");
  if (token) {
    session.set(key, token);
    rewriteAddress({ player: undefined });
  }
  return session.get(key) ?? undefined;
}

const resumeKey = (game: string, room: string): string => `tickreel:seat:${game}/${room}`;

/** The resume token that this tab left before a reload. */
function takeResume(game: string, room: string): string | undefined {
  const resume = session.get(resumeKey(game, room));
  session.set(resumeKey(game, room), null);
  return resume ?? undefined;
}

const lastRoomKey = (game: string): string => `tickreel:room:${game}`;

/** The room in which this browser last closed a tab on a seat, which may still wait for it. */
export function lastRoom(game: string): string | undefined {
  return local.get(lastRoomKey(game)) ?? undefined;
}

/** Notes a room that is about to be left with the seat kept, if its match may last for days. */
export function rememberRoom(game: string, room: Room): void {
  if (room.files?.description.sleep && !room.status.ended && !room.watching)
    local.set(lastRoomKey(game), room.name);
}

function rememberSeat(game: string, room: Room): void {
  if (lastRoom(game) === room.name) forgetLastRoom(game);
  addEventListener("pagehide", () => {
    if (!room.resume) return;
    // It is stored only between pages, so that a duplicated tab does not take this one's seat.
    session.set(resumeKey(game, room.name), room.resume);
    // An offer that the player has not answered yet stands.
    if (!lastRoom(game)) rememberRoom(game, room);
  });
}

/** Forgets that room, once the player has turned it down. */
export function forgetLastRoom(game: string): void {
  local.set(lastRoomKey(game), null);
}

/** Connects as the page's address says, after `move`, and writes into the address where that led. */
export async function join(game: string, move: Move = {}): Promise<Visit> {
  if (move.without === "options") rewriteAddress({ options: undefined });
  const named = (move.room === undefined ? parameter("room") : move.room)?.trim() || undefined;
  checkNames(game, named);
  const { watch = hasFlag("watch") } = move;
  const settings: ConnectOptions = {
    url: location.origin,
    game,
    room: named,
    watch,
    name: (move.name || parameter("name") || local.get(NAME_KEY))?.slice(0, MAX_NAME_LENGTH),
    // A room that the player has chosen has options of its own.
    options: move.room ? undefined : optionsInAddress(),
    player: givenPlayer(game, move),
    resume: named && takeResume(game, named),
  };
  const { room, token } =
    watch || settings.player
      ? { room: await connect(settings), token: settings.player }
      : await connectAsGuest(settings);
  rememberSeat(game, room);
  if (move.name) local.set(NAME_KEY, move.name);
  rewriteAddress({
    room: room.name,
    watch: watch || undefined,
    ...(move.room && { options: undefined }),
    ...(move.name && { name: undefined }),
  });
  return { room, token };
}
