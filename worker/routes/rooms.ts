import { Hono } from "hono";
import { z } from "zod";
import type { RoomAddress } from "../../durable-objects/host.ts";
import { upgradeRequest } from "../../durable-objects/net/upgrade.ts";
import { TickreelError } from "../../room/errors.ts";
import {
  controlSchema,
  MAX_NAME_LENGTH,
  type RoomStatus,
  roomNameSchema,
  statusForPlayers,
} from "../../room/protocol/socket.ts";
import { fromReply } from "../../room/reply.ts";
import { allow, callerOf, type RequestContext } from "../auth/access.ts";
import { accessOf, type Env } from "../env.ts";
import { askRooms, roomAt } from "../rooms/live-rooms.ts";
import { currentBuild } from "../store/games.ts";
import { readJson, readName, readQuery } from "./request.ts";

const socketQuerySchema = z.object({
  name: z.string().trim().max(MAX_NAME_LENGTH).default(""),
  resume: z.string().max(MAX_NAME_LENGTH).optional(),
});

function readAddress(c: RequestContext): RoomAddress {
  return { game: readName(c, "game"), room: readName(c, "room", roomNameSchema) };
}

export const roomsRoutes = new Hono<{ Bindings: Env }>()
  .post("/games/:game/join", async (c) => {
    const game = readName(c, "game");
    const { description } = await currentBuild(c.env, game);
    return c.json({ room: await fromReply(c.env.LOBBIES.getByName(game).join(description.maxPlayers)) });
  })
  .get("/games/:game/rooms", allow("read"), async (c) =>
    c.json({ rooms: await c.env.LOBBIES.getByName(readName(c, "game")).list() }),
  )
  .get("/games/:game/rooms/:room/socket", async (c) => {
    const arrival = { address: readAddress(c), ...readQuery(c, socketQuerySchema) };
    if (c.req.header("Upgrade")?.toLowerCase() !== "websocket") {
      await currentBuild(c.env, arrival.address.game);
      throw new TickreelError(
        "invalid-request",
        "this route is a WebSocket; connect to it with ws:// or wss://",
      );
    }
    return roomAt(c.env, arrival.address).fetch(upgradeRequest(arrival));
  })
  .get("/games/:game/rooms/:room", allow("read"), async (c) => {
    const status = await fromReply<RoomStatus>(roomAt(c.env, readAddress(c)).status());
    const isPlayer = accessOf(c.env) === "lan" && callerOf(c).role !== "owner";
    return c.json(isPlayer ? statusForPlayers(status) : status);
  })
  .post("/games/:game/rooms/:room/control", allow("change"), async (c) => {
    const control = await readJson(c, controlSchema);
    return c.json(await fromReply<RoomStatus>(roomAt(c.env, readAddress(c)).control(control)));
  })
  .post("/games/:game/reload", allow("change"), async (c) =>
    c.json({ rooms: await askRooms(c.env, readName(c, "game"), (stub) => fromReply(stub.reload())) }),
  )
  .post("/games/:game/stop", allow("change"), async (c) => {
    const rooms = await askRooms(c.env, readName(c, "game"), async (stub, room) => {
      const session = await stub.stop();
      return session === undefined ? undefined : { room, session };
    });
    return c.json({ rooms });
  });
