import type { RoomAddress } from "../../durable-objects/host.ts";
import type { LogTail } from "../../durable-objects/session/live-log.ts";
import type { RoomStatus } from "../../room/protocol/socket.ts";
import { fromReply } from "../../room/reply.ts";
import type { Env } from "../env.ts";

export type RoomStub = ReturnType<Env["ROOMS"]["get"]>;

export function roomAt(env: Env, { game, room }: RoomAddress): RoomStub {
  return env.ROOMS.getByName(`${game}/${room}`);
}

/** Asks each live room of a game, and gives the answers of those that had one. */
export async function askRooms<T>(
  env: Env,
  game: string,
  ask: (stub: RoomStub, room: string) => Promise<T | undefined>,
): Promise<T[]> {
  const rooms = await env.LOBBIES.getByName(game).list();
  const answers = await Promise.all(rooms.map(({ room }) => ask(roomAt(env, { game, room }), room)));
  return answers.filter((answer) => answer !== undefined);
}

/** The builds that a game's live rooms are running. */
export function buildsOfLiveRooms(env: Env, game: string): Promise<string[]> {
  return askRooms(env, game, async (stub) => {
    const status = await stub.status();
    // The lobby may list a room that has just closed.
    if ("error" in status && status.error.code === "not-found") return undefined;
    return (await fromReply<RoomStatus>(Promise.resolve(status))).build;
  });
}

/** The log that a room holds, if it is playing that session. */
export function liveLog(env: Env, at: RoomAddress & { session: string }): Promise<LogTail | undefined> {
  return roomAt(env, at).log(at.session);
}
