import type { Values } from "../room/engine/field.ts";
import type { AnyGame, ShapeOf } from "../room/engine/game.ts";
import { TickreelError } from "../room/errors.ts";
import { unpack } from "../room/exact-json.ts";
import type { BuildView } from "../room/protocol/game.ts";
import { type Method, type RequestOptions, readJson, route, sendRequest } from "../room/protocol/http.ts";
import type { Identity, Ranking } from "../room/protocol/players.ts";

/* The routes that a player's client calls. None needs the owner's token. */

/** A game on a platform. */
export interface GameAddress {
  /** The platform, such as "https://tickreel.example.workers.dev" or "http://localhost:8787". */
  url: string | URL;
  /** The slug that the game is published as. */
  game: string;
}

/** The options of a room of `typeof game`. Those that are left out take their defaults. */
export type RoomOptions<G extends AnyGame = AnyGame> = Partial<Values<ShapeOf<G>["options"]>>;

/** A platform's origin. A socket's address names it too. */
export function originOf(url: GameAddress["url"]): string {
  const address = String(url).trim().replace(/^ws/i, "http");
  if (/^https?:\/\/[^/]/i.test(address)) return new URL(address).origin;
  const message = `url must be the platform's address, such as "http://localhost:8787", but it is "${url}"`;
  throw new TickreelError("invalid-request", message);
}

/** The path of a game's routes. */
export function gamePath(game: string): string {
  if (typeof game === "string") return route`/games/${game}`;
  throw new TickreelError(
    "invalid-request",
    `game must be the game's name, such as "sumo", but it is ${typeof game}`,
  );
}

async function call<T>(
  url: GameAddress["url"],
  method: Method,
  path: string,
  options?: RequestOptions,
): Promise<T> {
  return readJson(await sendRequest({ url: originOf(url) }, method, path, options));
}

/** A room with a free seat, or with something to watch. */
export async function findRoom(
  { url, game }: GameAddress,
  wanted: { options?: object; watch?: boolean },
): Promise<string> {
  const json = wanted.options || wanted.watch ? wanted : undefined;
  return (await call<{ room: string }>(url, "POST", `${gamePath(game)}/join`, { json })).room;
}

/** All that a player's client gets of a build. */
export async function fetchBuildView(url: GameAddress["url"], hash: string): Promise<BuildView> {
  const files = await call<BuildView>(url, "GET", route`/builds/${hash}/view`);
  // Unpacking changes how values are spelled, and not their shape.
  return { ...files, description: unpack(files.description) as BuildView["description"] };
}

/** Makes a private room, and gives its code. Players pass that to `connect` as `room`. */
export async function createRoom<G extends AnyGame = AnyGame>({
  url,
  game,
  options = {},
}: GameAddress & { options?: RoomOptions<G> }): Promise<string> {
  return (await call<{ room: string }>(url, "POST", `${gamePath(game)}/rooms`, { json: { options } })).room;
}

/** Makes a new player, who keeps their saved data and their seats for as long as they keep the token. */
export async function createGuest({ url, game }: GameAddress): Promise<Identity> {
  return call(url, "POST", `${gamePath(game)}/players`);
}

/** The options of `leaderboard`. */
export interface LeaderboardOptions extends GameAddress {
  /** A saved number that is visible to all. */
  by: string;
  /** The default is "desc": the greatest first. */
  order?: "desc" | "asc";
  /** The default is 100. */
  limit?: number;
}

/** The players with the best values of one saved number, best first. */
export async function leaderboard({ url, game, ...query }: LeaderboardOptions): Promise<Ranking[]> {
  return (await call<{ players: Ranking[] }>(url, "GET", `${gamePath(game)}/leaderboard`, { query })).players;
}
