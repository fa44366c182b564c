import pMap from "p-map";
import type { RoomAddress } from "../../durable-objects/host.ts";
import type { OpenRoom } from "../../durable-objects/lobby/room-directory.ts";
import type { LogTail } from "../../durable-objects/session/live-log.ts";
import type { Env } from "../env.ts";

const ROOMS_AT_ONCE = 50;

export type RoomStub = ReturnType<Env["ROOMS"]["get"]>;

export function roomAt(env: Env, { game, room }: RoomAddress): RoomStub {
  return env.ROOMS.getByName(`${game}/${room}`);
}

export function lobbyOf(env: Env, game: string): ReturnType<Env["LOBBIES"]["get"]> {
  return env.LOBBIES.getByName(game);
}

/** Asks each open room of a game, and gives the answers of those that had one. */
export async function askRooms<T>(
  env: Env,
  game: string,
  ask: (stub: RoomStub, listed: OpenRoom) => Promise<T | undefined> | undefined,
): Promise<T[]> {
  const rooms: OpenRoom[] = await lobbyOf(env, game).list();
  const answers = await pMap(rooms, (listed) => ask(roomAt(env, { game, room: listed.room }), listed), {
    concurrency: ROOMS_AT_ONCE,
  });
  return answers.filter((answer) => answer !== undefined);
}

/** The builds that a game's rooms are on, awake or asleep. */
export async function buildsOfLiveRooms(env: Env, game: string): Promise<string[]> {
  return (await lobbyOf(env, game).list()).flatMap(({ build }) => build ?? []);
}

/** The log that a room holds, if it is playing that session. */
export function liveLog(env: Env, at: RoomAddress & { session: string }): Promise<LogTail | undefined> {
  return roomAt(env, at).log(at.session);
}
