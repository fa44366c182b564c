import { DurableObject } from "cloudflare:workers";
import { messageOf } from "../room/errors.ts";
import type { Control, Reloaded, RoomStatus } from "../room/protocol/socket.ts";
import { fromReply, type Reply, toReply } from "../room/reply.ts";
import type { Clock, RoomHost, RoomServices, Socket } from "./host.ts";
import type { Lobby } from "./lobby-object.ts";
import { arrivalOf } from "./net/upgrade.ts";
import { durableStorage } from "./persistence/durable-storage.ts";
import { Room } from "./room/room.ts";
import type { LogTail } from "./session/live-log.ts";
import { isSubrequestLimit } from "./subrequest-limit.ts";

/** The close code of a socket that broke. */
const ABNORMAL = 1006;
/** For a client that offers it. A 2 KB window shrinks frames as well as the usual 32 KB, and is far quicker to search. */
const COMPRESSION = "permessage-deflate; server_max_window_bits=11";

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

/** A `Room` as a Durable Object. The Worker extends it to hand it the platform's services. */
export class RoomObject<Env extends { LOBBIES: DurableObjectNamespace<Lobby> }> extends DurableObject<Env> {
  readonly #room: Room;

  constructor(ctx: DurableObjectState, env: Env, services: RoomServices) {
    super(ctx, env);
    const host: RoomHost = {
      ...services,
      storage: durableStorage(ctx.storage),
      clock: durableClock(ctx.storage),
      register: ({ game, room }, free) => fromReply(env.LOBBIES.getByName(game).register(room, free)),
      announce: ({ game, room }, occupancy) => env.LOBBIES.getByName(game).announce(room, occupancy),
      warn: (what, cause) => {
        console.warn(`${what}: ${messageOf(cause)}`);
        // Only a new invocation gets a new budget. Players reconnect, as after any restart.
        if (isSubrequestLimit(cause)) void this.#room.save().then(() => ctx.abort("out of subrequests"));
      },
    };
    this.#room = new Room(host);
  }

  override async fetch(request: Request): Promise<Response> {
    const { 0: client, 1: server } = new WebSocketPair();
    server.binaryType = "arraybuffer";
    server.accept();
    // A socket may break before its event is delivered.
    const isOpen = (): boolean => server.readyState === WebSocket.OPEN;
    const socket: Socket = {
      send: (text) => void (isOpen() && server.send(text)),
      close: (code, reason) => void (isOpen() && server.close(code, reason)),
    };
    const arrival = arrivalOf(request);
    await this.#room.connect(socket, arrival);
    server.addEventListener("message", ({ data }) => this.#room.receive(socket, data));
    server.addEventListener("close", ({ code }) => this.#room.disconnect(socket, code));
    server.addEventListener("error", () => this.#room.disconnect(socket, ABNORMAL));
    // The welcome names a session, which its reader may ask for at once.
    if (!arrival.resume) await this.#room.listed();
    return new Response(null, {
      status: 101,
      webSocket: client,
      headers: { "Sec-WebSocket-Extensions": COMPRESSION },
    });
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

  log(session: string): LogTail | undefined {
    return this.#room.log(session);
  }
}
