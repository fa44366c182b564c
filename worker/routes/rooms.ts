import { Hono } from "hono";
import { z } from "zod";
import type { RoomAddress } from "../../durable-objects/host.ts";
import { type Arrival, upgradeRequest } from "../../durable-objects/net/upgrade.ts";
import { refusedUpgrade } from "../../durable-objects/net/web-socket.ts";
import { ENCODINGS } from "../../room/abi/frame.ts";
import { TickreelError } from "../../room/errors.ts";
import {
  controlSchema,
  isRequestError,
  MAX_NAME_LENGTH,
  type RoomStatus,
  roomNameSchema,
  statusForPlayers,
} from "../../room/protocol/socket.ts";
import { fromReply } from "../../room/reply.ts";
import { canonicalRoom, isRoomCode } from "../../room/room-codes.ts";
import { allow, isLanPlayer, type RequestContext } from "../auth/access.ts";
import { identifyPlayer } from "../auth/players.ts";
import { limitRate, visitorOf } from "../auth/visitors.ts";
import type { Env } from "../env.ts";
import { askRooms, lobbyOf, roomAt } from "../rooms/live-rooms.ts";
import { currentBuild } from "../store/games.ts";
import { parseJson, readJson, readName, readQuery } from "./request.ts";

const socketQuerySchema = z.object({
  name: z.string().trim().max(MAX_NAME_LENGTH).default(""),
  resume: z.string().max(MAX_NAME_LENGTH).optional(),
  player: z.string().optional(),
  watch: z.stringbool({ truthy: ["", "true", "1"], falsy: ["false", "0"] }).default(false),
  displace: z.stringbool().default(true),
  options: z.string().optional(),
  encoding: z.enum(ENCODINGS).default("json"),
});

function readAddress(c: RequestContext): RoomAddress {
  return { game: readName(c, "game"), room: canonicalRoom(readName(c, "room", roomNameSchema)) };
}

/** Checks a socket's token and code. None of it needs D1, so players can come back while that is down. */
async function authoriseArrival(
  c: RequestContext,
  address: RoomAddress,
  { player: token, options, ...query }: z.output<typeof socketQuerySchema>,
): Promise<Arrival> {
  const visitor = visitorOf(c);
  const player = token === undefined ? undefined : identifyPlayer(c.env.TICKREEL_TOKEN, address.game, token);
  // A resume token opens only a seat that it was given for, and says nothing of whether the room exists.
  if (!query.resume || query.watch) {
    await limitRate(c, "sockets");
    if (isRoomCode(address.room))
      await fromReply(lobbyOf(c.env, address.game).requireCode(address.room, visitor));
  }
  const sent = options && parseJson(new TextEncoder().encode(options), z.unknown(), "?options=");
  return { ...query, address, visitor, player, options: sent || undefined };
}

export const roomsRoutes = new Hono<{ Bindings: Env }>()
  .get("/games/:game/rooms/:room/socket", async (c) => {
    const address = readAddress(c);
    const arrival = authoriseArrival(c, address, readQuery(c, socketQuerySchema));
    if (c.req.header("Upgrade")?.toLowerCase() !== "websocket") {
      await Promise.all([arrival, currentBuild(c.env, address.game)]);
      throw new TickreelError(
        "invalid-request",
        "this route is a WebSocket; connect to it with ws:// or wss://",
      );
    }
    try {
      return await roomAt(c.env, address).fetch(upgradeRequest(await arrival));
    } catch (error) {
      // A browser cannot read the answer to a failed upgrade, so the socket opens to say why.
      if (isRequestError(error)) return refusedUpgrade(error);
      throw error;
    }
  })
  .get("/games/:game/rooms/:room", allow("read"), async (c) => {
    const status = await fromReply<RoomStatus>(roomAt(c.env, readAddress(c)).status());
    return c.json(isLanPlayer(c) ? statusForPlayers(status) : status);
  })
  .post("/games/:game/rooms/:room/control", allow("change"), async (c) => {
    const control = await readJson(c, controlSchema);
    return c.json(await fromReply<RoomStatus>(roomAt(c.env, readAddress(c)).control(control)));
  })
  .post("/games/:game/reload", allow("change"), async (c) => {
    const rooms = await askRooms(c.env, readName(c, "game"), (stub, { isSleepingMatch, connected }) =>
      isSleepingMatch && connected === 0 ? undefined : fromReply(stub.reload()),
    );
    return c.json({ rooms });
  })
  .post("/games/:game/stop", allow("change"), async (c) => {
    const rooms = await askRooms(c.env, readName(c, "game"), async (stub, { room, isSleepingMatch }) => {
      const session = isSleepingMatch ? undefined : await stub.stop();
      return session === undefined ? undefined : { room, session };
    });
    return c.json({ rooms });
  });
