import { createServer } from "node:http";
import { type Client, Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { anywhere, COINS, type Runner, step, TICK_RATE } from "../games/gather/rules.ts";

/* A process of its own, so that its CPU can be told from its clients'. It sends its parent its address. */

const point = { x: "float64", y: "float64" } as const;
const CoinState = schema(point);
const RunnerState = schema({ ...point, dx: "float64", dy: "float64", score: "int32" });
const GatherState = schema({ runners: { map: RunnerState }, coins: [CoinState] });

class Gather extends Room {
  override maxClients = 4;
  override state = new GatherState();

  override onCreate(): void {
    const { runners, coins } = this.state;
    for (let coin = 0; coin < COINS; coin++) coins.push(new CoinState(anywhere()));
    this.onMessage("steer", ({ sessionId }, { dx, dy }: Runner) => {
      Object.assign(runners.get(sessionId) ?? {}, { dx, dy });
    });
    this.setPatchRate(1000 / TICK_RATE);
    this.setSimulationInterval(() => step(runners.values(), coins), 1000 / TICK_RATE);
  }

  override onJoin({ sessionId }: Client): void {
    this.state.runners.set(sessionId, new RunnerState({ ...anywhere(), dx: 0, dy: 0, score: 0 }));
  }
}

const http = createServer();
const server = new Server({
  transport: new WebSocketTransport({ server: http }),
  greet: false,
  gracefullyShutdown: false,
});
server.define("gather", Gather);
await server.listen(0, "127.0.0.1");
process.send?.(http.address());
process.on("disconnect", () => process.exit());
