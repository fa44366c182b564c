import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Client } from "colyseus.js";
import { field, httpSink, observe } from "tickreel/recorder";
import { beforeAll, expect, test } from "vitest";
import { query } from "../../support/duckdb.ts";
import { startTestPlatform, type TestPlatform } from "../../support/platform.ts";

const Car = schema({ id: "int32", x: "float64", speed: "float64" });
const Race = schema({ cars: { map: Car } });
const entities = { car: { x: field.number(), speed: field.number() } };

let platform: TestPlatform;
let token: string;

beforeAll(async () => {
  platform = await startTestPlatform({ access: "deployed" });
  token = (await platform.client.json("POST", "/games/rally/token")).token;
});

test("a Colyseus room records itself with an ingest token, and its export is the states that it had", async () => {
  const states = [];
  let receipt: unknown;

  class Rally extends Room {
    state = new Race();
    nextId = 1;
    recorder = observe({
      name: "rally",
      tickRate: 60,
      entities,
      sink: httpSink({ url: platform.url, token }),
    });

    onCreate() {
      this.onMessage("throttle", (client, speed) => {
        this.state.cars.get(client.sessionId).speed = speed;
      });
      this.setSimulationInterval((elapsed) => {
        for (const car of this.state.cars.values()) car.x += (car.speed * elapsed) / 1000;
        const cars = Array.from(this.state.cars, ([owner, { id, x, speed }]) => ({
          def: "car",
          id,
          owner,
          x,
          speed,
        }));
        this.recorder.frame(cars);
        states.push(...cars.map((car) => ({ tick: this.recorder.tick, ...car })));
      }, 1000 / 60);
    }

    onJoin({ sessionId }) {
      this.state.cars.set(sessionId, new Car({ id: this.nextId++, x: 0, speed: 0 }));
      this.recorder.log("arrived", { player: sessionId });
    }

    onLeave({ sessionId }) {
      this.state.cars.delete(sessionId);
    }

    async onDispose() {
      receipt = await this.recorder.close();
    }
  }

  const http = createServer();
  const server = new Server({
    transport: new WebSocketTransport({ server: http }),
    greet: false,
    gracefullyShutdown: false,
  });
  server.define("rally", Rally);
  await server.listen(0, "127.0.0.1");
  try {
    const client = new Client(`ws://127.0.0.1:${http.address().port}`);
    const players = [await client.joinOrCreate("rally"), await client.joinOrCreate("rally")];
    for (const [index, player] of players.entries()) {
      player.send("throttle", Math.PI + index);
      await expect.poll(() => player.state.cars?.get(player.sessionId)?.x).toBeGreaterThan(1);
      await player.leave();
    }
    await expect.poll(() => receipt).toMatchObject({ lost: [] });
  } finally {
    await server.gracefullyShutdown(false);
  }

  const state = await platform.client.bytes(`/sessions/${receipt.session}/export.parquet`);
  expect(states.length).toBeGreaterThan(10);
  expect(
    await query("SELECT tick, def, id, owner, x, speed FROM state ORDER BY tick, id", { state }),
  ).toEqual(states);
  expect(await platform.client.json("GET", "/sessions/last")).toMatchObject({
    game: "rally",
    watchable: true,
    live: false,
  });
  expect((await platform.client.json("GET", "/sessions/last/export")).report.faithful).toBe(true);
  expect((await platform.client.json("GET", "/sessions/last/log?kind=arrived")).entries).toHaveLength(2);
});

test("a token for another game is not tried again, and the receipt gives the platform's reason", async () => {
  const sink = httpSink({ url: `${platform.url}/`, token });
  const { lost } = await observe({ name: "other", tickRate: 30, entities, sink, onLoss() {} }).close();
  expect(lost).toMatchObject([{ reason: expect.stringMatching(/403.*rally/) }]);
});

test("a segment that was stored, but whose answer was lost, is stored once", async () => {
  const inner = httpSink({ url: platform.url, token });
  let attempts = 0;
  async function write(delivery) {
    await inner.write(delivery);
    if (attempts++ === 0) throw new Error("the connection was reset");
  }
  const { session, lost } = await observe({ name: "rally", tickRate: 30, entities, sink: { write } }).close();
  expect([attempts, lost]).toEqual([2, []]);
  expect(await platform.client.json("GET", `/sessions/${session}`)).toMatchObject({
    segments: 1,
    complete: true,
  });
});

test("an address or a token that is missing is refused before the game starts", () => {
  expect(() => httpSink({ url: "localhost:8787", token })).toThrow(/http\(s\) address/);
  expect(() => httpSink({ url: platform.url, token: undefined })).toThrow(/tickreel token/);
});
