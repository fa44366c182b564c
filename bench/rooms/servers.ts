import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import type { AddressInfo, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "colyseus.js";
import pidtree from "pidtree";
import WebSocket from "ws";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { Platform } from "../../cli/platform/client.ts";
import { startPlatform } from "../../cli/platform/start.ts";
import { bundleWorker } from "../../scripts/bundles.ts";
import type { Runner } from "../games/gather/rules.ts";

export interface Player {
  socket: WebSocket;
  steer(heading: Pick<Runner, "dx" | "dy">): void;
}

/** A server of the game `gather`. */
export interface GameServer {
  pids: number[];
  join(room: string): Promise<Player>;
  close(): Promise<void>;
}

export interface TickreelServer extends GameServer {
  url: string;
  platform: Platform;
}

/** On the wire: with the frames' headers. */
export function bytesRead({ socket }: Player): number {
  const connection: Socket = Reflect.get(socket, "_socket");
  return connection.bytesRead;
}

/** The real Worker, with `patch`, a file of this folder, bundled into it. */
export async function startTickreel(patch?: string): Promise<TickreelServer> {
  const folder = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  const files = await bundleWorker(patch ? [join(PACKAGE_ROOT, "bench/rooms", patch)] : []);
  for (const [name, bytes] of files) await writeFile(join(folder, name), bytes);
  const build = await buildGame(join(PACKAGE_ROOT, "bench/games/gather"));
  const others = await pidtree(process.pid);
  const { url, token, close } = await startPlatform({
    state: join(folder, "state"),
    main: join(folder, "index.js"),
  });
  const platform = new Platform({ url, token });
  await platform.publish(build);
  return {
    url,
    platform,
    pids: (await pidtree(process.pid)).filter((pid) => !others.includes(pid)),
    async join(room) {
      const socket = new WebSocket(
        `${url.replace("http", "ws")}/games/gather/rooms/${room}/socket?encoding=binary`,
      );
      await once(socket, "message");
      return {
        socket,
        steer: (heading) =>
          socket.send(JSON.stringify({ type: "input", input: { type: "steer", ...heading } })),
      };
    },
    async close() {
      await close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export async function startColyseus(): Promise<GameServer> {
  const server = fork(join(PACKAGE_ROOT, "bench/rooms/colyseus-server.ts"));
  // Colyseus sends a message of its own first.
  const port = await new Promise((resolve) =>
    server.on("message", (sent: AddressInfo) => sent.port && resolve(sent.port)),
  );
  const client = new Client(`ws://127.0.0.1:${port}`);
  return {
    pids: server.pid ? [server.pid] : [],
    async join() {
      const room = await client.joinOrCreate("gather");
      return {
        socket: Reflect.get(room.connection.transport, "ws"),
        steer: (heading) => room.send("steer", heading),
      };
    },
    async close() {
      server.disconnect();
      await once(server, "exit");
    },
  };
}
