import { DurableObject } from "cloudflare:workers";
import { messageOf } from "../room/errors.ts";
import type { Control, Reloaded, RoomStatus } from "../room/protocol/socket.ts";
import type { Clock, RoomHost, RoomServices } from "./host.ts";
import type { LogTail } from "./live-log.ts";
import { LiveRoom } from "./live-room.ts";
import type { Lobby } from "./lobby.ts";
import { fromReply, type Reply, toReply } from "./reply.ts";
import { durableStorage } from "./storage.ts";
import { arrivalOf } from "./upgrade.ts";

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
    setAlarm: (time) => storage.setAlarm(time),
  };
}

/** A `LiveRoom` as a Durable Object. The Worker extends it to hand it the platform's services. */
export class RoomObject<Env extends { LOBBIES: DurableObjectNamespace<Lobby> }> extends DurableObject<Env> {
  readonly #room: LiveRoom;

  constructor(ctx: DurableObjectState, env: Env, services: RoomServices) {
    super(ctx, env);
    const host: RoomHost = {
      ...services,
      storage: durableStorage(ctx.storage),
      clock: durableClock(ctx.storage),
      open: ({ game, room }, free) => fromReply(env.LOBBIES.getByName(game).open(room, free)),
      announce: ({ game, room }, vacancy) => env.LOBBIES.getByName(game).announce(room, vacancy),
      warn: (what, cause) => console.warn(`${what}: ${messageOf(cause)}`),
    };
    this.#room = new LiveRoom(host);
  }

  override async fetch(request: Request): Promise<Response> {
    const { 0: client, 1: server } = new WebSocketPair();
    server.binaryType = "arraybuffer";
    server.accept();
    // A socket may break before its event is delivered.
    const isOpen = (): boolean => server.readyState === WebSocket.OPEN;
    const listener = await this.#room.connect(
      {
        send: (text) => void (isOpen() && server.send(text)),
        close: (code, reason) => void (isOpen() && server.close(code, reason)),
      },
      arrivalOf(request),
    );
    server.addEventListener("message", ({ data }) => listener.message(data));
    server.addEventListener("close", ({ code }) => listener.close(code));
    server.addEventListener("error", () => listener.close(ABNORMAL));
    // The welcome names a session, which its reader may ask for at once.
    await this.#room.listed();
    return new Response(null, {
      status: 101,
      webSocket: client,
      headers: { "Sec-WebSocket-Extensions": COMPRESSION },
    });
  }

  override async alarm(): Promise<void> {
    // Even an empty database is billed.
    if ([...this.ctx.storage.kv.list({ limit: 1 })].length === 0) await this.ctx.storage.deleteAll();
    await this.#room.wake();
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

  log(session: string): LogTail | undefined {
    return this.#room.log(session);
  }
}
