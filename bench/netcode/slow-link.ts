import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

const LAG_MS = 150;
const JITTER_MS = 15;

/** A TCP proxy that delays each direction by half the round trip, give or take the jitter. */
export interface SlowLink {
  url: string;
  /** Sent to all clients so far, with the WebSocket's own headers. */
  readonly bytesDown: number;
  close(): void;
}

function forward(from: Socket, to: Socket): void {
  const waiting: { atMs: number; deliver(): void }[] = [];
  const pump = (): void => {
    while (waiting[0] && waiting[0].atMs <= performance.now() + 0.5) waiting.shift()?.deliver();
    if (waiting[0]) setTimeout(pump, waiting[0].atMs - performance.now());
  };
  const later = (deliver: () => void): void => {
    const atMs = performance.now() + LAG_MS / 2 + (2 * Math.random() - 1) * JITTER_MS;
    if (waiting.push({ atMs, deliver }) === 1) pump();
  };
  from.setNoDelay(true);
  from.on("data", (bytes) => later(() => to.write(bytes)));
  from.on("close", () => later(() => to.end()));
  from.on("error", () => to.destroy());
}

export async function slowLinkTo(url: string): Promise<SlowLink> {
  const sockets: Socket[] = [];
  let bytesDown = 0;
  const server = createServer((client) => {
    const origin = connect(Number(new URL(url).port), "127.0.0.1");
    sockets.push(client, origin);
    origin.on("data", ({ length }) => (bytesDown += length));
    forward(client, origin);
    forward(origin, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    // It listens on a port, and not on a pipe.
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    get bytesDown() {
      return bytesDown;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
