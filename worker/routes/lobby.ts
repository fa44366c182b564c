import { Hono } from "hono";
import { readOptions } from "../../room/engine/origin.ts";
import { TickreelError } from "../../room/errors.ts";
import {
  joinRequestSchema,
  type RoomListing,
  roomCapsSchema,
  roomRequestSchema,
} from "../../room/protocol/lobby.ts";
import { fromReply } from "../../room/reply.ts";
import { isRoomCode } from "../../room/room-codes.ts";
import { allow, isLanPlayer } from "../auth/access.ts";
import { limitRate, visitorOf } from "../auth/visitors.ts";
import type { Env } from "../env.ts";
import { lobbyOf } from "../rooms/live-rooms.ts";
import { currentBuild } from "../store/games.ts";
import { readJson, readName, readOptionalJson } from "./request.ts";

export const lobbyRoutes = new Hono<{ Bindings: Env }>()
  .post("/games/:game/join", async (c) => {
    const game = readName(c, "game");
    const sent = await readOptionalJson(c, joinRequestSchema);
    await limitRate(c, "joins");
    const { description } = await currentBuild(c.env, game);
    if (sent.watch && !description.spectators)
      throw new TickreelError(
        "conflict",
        `${game} takes no spectators; its definition can set \`spectators\``,
      );
    const [lobby, visitor] = [lobbyOf(c.env, game), visitorOf(c)];
    const options = readOptions(description, sent.options);
    const room = sent.watch
      ? lobby.watch(visitor, sent.options === undefined ? undefined : options)
      : lobby.join({ visitor, options, maxPlayers: description.maxPlayers });
    return c.json({ room: await fromReply(room) });
  })
  .post("/games/:game/rooms", async (c) => {
    const game = readName(c, "game");
    const sent = await readOptionalJson(c, roomRequestSchema);
    await limitRate(c, "joins");
    const options = readOptions((await currentBuild(c.env, game)).description, sent.options);
    return c.json({ room: await fromReply(lobbyOf(c.env, game).createPrivate(visitorOf(c), options)) });
  })
  .get("/games/:game/rooms", allow("read"), async (c) => {
    const rooms = (await lobbyOf(c.env, readName(c, "game")).list())
      .filter(({ room }) => !(isLanPlayer(c) && isRoomCode(room)))
      .map(({ room, players, open, asleep }): RoomListing => ({ room, players, open, asleep }));
    return c.json({ rooms });
  })
  .get("/games/:game/caps", allow("read"), async (c) =>
    c.json(await lobbyOf(c.env, readName(c, "game")).caps()),
  )
  .put("/games/:game/caps", allow("change"), async (c) => {
    const change = await readJson(c, roomCapsSchema.partial());
    return c.json(await lobbyOf(c.env, readName(c, "game")).setCaps(change));
  });
