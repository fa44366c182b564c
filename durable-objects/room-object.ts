import { DurableObject } from "cloudflare:workers";
import type { FieldValues } from "../room/abi/seed.ts";
import { messageOf } from "../room/errors.ts";
import type { Lag } from "../room/protocol/lag.ts";
import { CLOSE_CODES, type Control, type Reloaded, type RoomStatus } from "../room/protocol/socket.ts";
import { fromReply, type Reply, toReply } from "../room/reply.ts";
import type { Attachment, Clock, RoomHost, RoomServices } from "./host.ts";
import type { Lobby } from "./lobby-object.ts";
import { type LaggedSocket, withLag } from "./net/simulated-lag.ts";
import { arrivalOf } from "./net/upgrade.ts";
import { socketOf } from "./net/web-socket.ts";
import { durableStorage } from "./persistence/durable-storage.ts";
import { Room } from "./room/room.ts";
import type { LogTail } from "./session/live-log.ts";
import { isSubrequestLimit } from "./subrequest-limit.ts";

/** The close code of a socket that broke. */
const ABNORMAL = 1006;
/** For a client that offers it. A 2 KB window shrinks frames as well as the usual 32 KB, and is far quicker to search. */
const COMPRESSION = "permessage-deflate; server_max_window_bits=11";
/** For binary frames. The runtime reads this header as its own offer, and without one takes whatever the client offers. */
const NO_COMPRESSION = "none";
const BARE_PING = JSON.stringify({ type: "ping" });

function durableClock(storage: DurableObjectStorage): Clock {
  return {
    now: Date.now,
    after(ms, callback) {
      const timer = setTimeout(callback, ms);
      return () => clearTimeout(timer);
    },
    setAlarm: (time) => storage.setAlarm(time, { allowUnconfirmed: true }),
  };
}

/** A `Room` as a Durable Object. The Worker extends it to hand it the platform's services, and any simulated lag. */
export class RoomObject<Env extends { LOBBIES: DurableObjectNamespace<Lobby> }> extends DurableObject<Env> {
  readonly #room: Room;
  readonly #wrap: (webSocket: WebSocket) => LaggedSocket;

  constructor(ctx: DurableObjectState, env: Env, services: RoomServices, lag?: Lag) {
    super(ctx, env);
    const host: RoomHost = {
      ...services,
      storage: durableStorage(ctx.storage),
      clock: durableClock(ctx.storage),
      register: ({ game, room }, visitor, free) =>
        fromReply<FieldValues | undefined>(env.LOBBIES.getByName(game).register(room, visitor, free)),
      answerPings: (pong) =>
        ctx.setWebSocketAutoResponse(
          pong === null ? undefined : new WebSocketRequestResponsePair(BARE_PING, pong),
        ),
      announce: ({ game, room }, occupancy) => env.LOBBIES.getByName(game).announce(room, occupancy),
      warn: (what, cause) => {
        console.warn(`${what}: ${messageOf(cause)}`);
        // Only a new invocation gets a new budget. Players reconnect, as after any restart.
        if (isSubrequestLimit(cause)) void this.#room.save().then(() => ctx.abort("out of subrequests"));
      },
    };
    const wrappers = new WeakMap<WebSocket, LaggedSocket>();
    this.#wrap = (webSocket) => {
      const wrapper = wrappers.get(webSocket) ?? withLag(socketOf(webSocket, ctx), lag, host.clock);
      wrappers.set(webSocket, wrapper);
      return wrapper;
    };
    const hibernated = ctx.getWebSockets().flatMap((webSocket) => {
      const attachment: Attachment | null = webSocket.deserializeAttachment();
      return attachment ? { socket: this.#wrap(webSocket).socket, attachment } : [];
    });
    this.#room = new Room(host, hibernated);
  }

  override async fetch(request: Request): Promise<Response> {
    const { 0: client, 1: server } = new WebSocketPair();
    // A socket that hibernates is heard through the methods below, and any other through its own events.
    server.addEventListener("message", ({ data }) => this.webSocketMessage(server, data));
    server.addEventListener("close", ({ code }) => this.webSocketClose(server, code));
    server.addEventListener("error", () => this.webSocketError(server));
    const arrival = arrivalOf(request);
    await this.#room.connect(this.#wrap(server).socket, arrival);
    // The welcome names a session, which its reader may ask for at once.
    if (!arrival.resume) await this.#room.listed();
    return new Response(null, {
      status: 101,
      webSocket: client,
      headers: { "Sec-WebSocket-Extensions": arrival.encoding === "binary" ? NO_COMPRESSION : COMPRESSION },
    });
  }

  override webSocketMessage(webSocket: WebSocket, data: string | ArrayBuffer): void {
    const { socket, deliver } = this.#wrap(webSocket);
    deliver(() => this.#room.receive(socket, data));
  }

  override webSocketClose(webSocket: WebSocket, code: number): void {
    // The runtime answers a close by itself, but not on a socket that hibernates.
    if (webSocket.readyState === WebSocket.CLOSING) webSocket.close(CLOSE_CODES.left);
    const { socket, deliver } = this.#wrap(webSocket);
    deliver(() => this.#room.disconnect(socket, code));
  }

  override webSocketError(webSocket: WebSocket): void {
    const { socket, deliver } = this.#wrap(webSocket);
    deliver(() => this.#room.disconnect(socket, ABNORMAL));
  }

  override async alarm(): Promise<void> {
    // Even an empty database is billed.
    if ([...this.ctx.storage.kv.list({ limit: 1 })].length === 0) await this.ctx.storage.deleteAll();
    await this.#room.alarm();
  }

  status(): Promise<Reply<RoomStatus>> {
    return toReply(() => this.#room.status());
  }

  control(control: Control): Promise<Reply<RoomStatus>> {
    return toReply(async () => {
      const status = await this.#room.control(control);
      if (control.action === "restart") await this.#room.listed();
      return status;
    });
  }

  reload(): Promise<Reply<Reloaded | undefined>> {
    return toReply(() => this.#room.reload());
  }

  stop(): Promise<string | undefined> {
    return this.#room.stop();
  }

  flush(session: string): Promise<void> {
    return this.#room.flush(session);
  }

  log(session: string): Promise<LogTail | undefined> {
    return this.#room.log(session);
  }
}
