import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { connect } from "../../client/index.ts";
import { freePort } from "../support/free-port.ts";
import { folderWith } from "../support/game-folder.ts";
import { startTestPlatform } from "../support/platform.ts";

const GAME = `import { defineGame, field } from "tickreel";
export default defineGame({
  name: "rover", tickRate: 30, maxPlayers: 2,
  entities: { rover: { x: field.number(0, { smooth: true }), dx: field.int(), heard: field.json([]) } },
  inputs: { move: { dx: field.int() }, honk: {}, shout: {}, win: {} },
  onJoin(world, player, { name }) {
    world.spawn("rover", {}, { owner: player });
    world.log("hello", { name }, { broadcast: true });
  },
  onInput(world, player, input) {
    const rover = world.all("rover").find(({ owner }) => owner === player);
    if (input.type === "shout") return "not so loud";
    if (input.type === "win") world.end({ winner: player });
    if (input.type === "move") rover.dx = input.dx;
    rover.heard = [...rover.heard, input.type === "move" ? input.dx : input.type];
  },
  systems: { drive(world) { for (const rover of world.all("rover")) rover.x += rover.dx; } },
  bot: () => [{ type: "move", dx: 7 }],
});`;

const platform = await startTestPlatform();
await platform.publish(folderWith({ "game.ts": GAME }));

async function join(settings = {}) {
  const room = await connect({ url: platform.url, game: "rover", WebSocket, ...settings });
  onTestFinished(() => room.leave());
  return room;
}

/** A network that can be cut and mended. While it is cut, sockets go to a route that takes none. */
function network() {
  let socket: WebSocket;
  let isCut = false;
  return {
    WebSocket: class extends WebSocket {
      constructor(url) {
        super(isCut ? `${platform.url}/health` : url);
        socket = this;
      }
    },
    cut() {
      isCut = true;
      socket.terminate();
    },
    mend() {
      isCut = false;
    },
  };
}

const mine = (room) =>
  room
    .world()
    .all("rover")
    .find(({ owner }) => owner === room.me);
const next = (room, event) => new Promise((resolve) => room.on(event, resolve));
const steer = (room, json) =>
  platform.client.json("POST", `/games/rover/rooms/${room.name}/control`, { json });
const logOf = async (session, kind) =>
  (await platform.client.json("GET", `/sessions/${session}/log`, { query: { kind } })).entries.map(
    ({ facts }) => JSON.parse(facts),
  );

test("two clients meet by quick match, see each other glide, and hear broadcasts, refusals and the end", async () => {
  const ann = await join({ name: "Ann" });
  expect(mine(ann)).toMatchObject({ x: 0 });
  expect(await next(ann, "broadcast")).toMatchObject({ kind: "hello", facts: { name: "Ann" } });
  const bob = await join({ name: "Bob" });
  expect([bob.name, bob.session]).toEqual([ann.name, ann.session]);
  expect(bob.world().players.map(bob.world().nameOf)).toEqual(["Ann", "Bob"]);

  ann.send({ type: "move", dx: 1 });
  await expect.poll(() => bob.world().all("rover")[0].x % 1, { interval: 7 }).toBeGreaterThan(0);
  ann.send({ type: "shout" });
  expect(await next(ann, "refusal")).toEqual({ code: "refused", message: "not so loud" });
  await expect(join({ room: ann.name })).rejects.toMatchObject({
    code: "conflict",
    message: expect.stringContaining("full"),
  });

  await bob.leave();
  await expect.poll(() => ann.status.players.length).toBe(1);
  ann.send({ type: "win" });
  expect(await next(ann, "end")).toEqual({ reason: "end", result: { winner: ann.me } });
});

test.each([
  [{ game: "nonesuch" }, "not-found", "nonesuch"],
  [{ game: "nonesuch", room: "a" }, "not-found", "nonesuch"],
  [{ room: "two words" }, "invalid-request", "room"],
  [{ url: "localhost:8787" }, "invalid-request", "the platform's address"],
])("connecting with %j says why it cannot", async (settings, code, cause) => {
  await expect(join(settings)).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});

test("a platform that is not running is called that", async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  await expect(join({ url, room: "a" })).rejects.toThrow(`no platform answers at ${url}`);
});

test("after a drop the seat is back, a change of direction arrives, and a stale action does not", async () => {
  const wire = network();
  const room = await join({ room: "dropped", WebSocket: wire.WebSocket });
  const { me } = room;
  room.send({ type: "move", dx: 1 });
  room.send({ type: "honk" });
  await expect.poll(() => mine(room).heard).toEqual([1, "honk"]);
  wire.cut();
  expect(await next(room, "connection")).toBe("reconnecting");
  for (const input of [{ type: "honk" }, { type: "move", dx: 2 }, { type: "move", dx: 0 }]) room.send(input);
  await expect(room.report("lost")).rejects.toMatchObject({ code: "unavailable" });
  wire.mend();
  await expect.poll(() => mine(room).heard).toEqual([1, "honk", 0]);
  expect(room.me).toBe(me);
});

test("a held input is sent when it changes, and again after a restart, autoplay or a new page", async () => {
  const room = await join({ room: "held" });
  for (const dx of [0, 1, 1, 1]) room.send({ type: "move", dx }, { held: true });
  room.send({ type: "honk" });
  await expect.poll(() => mine(room).heard).toEqual([1, "honk"]);

  await steer(room, { action: "restart" });
  await expect.poll(() => mine(room)?.heard).toEqual([1]);

  await steer(room, { action: "autoplay", player: room.me, on: true });
  await expect.poll(() => mine(room).dx).toBe(7);
  await steer(room, { action: "autoplay", player: room.me, on: false });
  await expect.poll(() => mine(room).dx).toBe(1);

  await room.disconnect();
  const reloaded = await join({ room: "held", resume: room.resume });
  reloaded.send({ type: "move", dx: 0 }, { held: true });
  await expect.poll(() => mine(reloaded)).toMatchObject({ owner: room.me, dx: 0 });
});

test("a report resolves once it is stored, and is refused for another session or past the limit", async () => {
  const room = await join({ room: "reported" });
  const { moment } = room;
  await room.report("I fell through the floor");
  expect(await logOf(room.session, "report")).toEqual([
    { player: room.me, text: "I fell through the floor", at: moment.tick },
  ]);
  await steer(room, { action: "restart" });
  await expect(room.report("late", moment)).rejects.toMatchObject({ code: "conflict" });
  await expect(room.report("x".repeat(1001))).rejects.toMatchObject({ code: "too-large" });
  await expect(Promise.all(Array.from({ length: 30 }, () => room.report()))).rejects.toMatchObject({
    code: "too-many",
  });
});

test("errors reach the room's log with their stacks, once each, cut short, and ten at most", async () => {
  const room = await join({ room: "erring" });
  for (let count = 0; count < 40; count++) room.reportError(new Error(`${count >> 1}`.padEnd(9000, ".")));
  await room.report();
  const errors = await logOf(room.session, "view-error");
  expect(errors.map(({ message }) => message.slice(0, 9))).toEqual(
    [..."0123456789"].map((n) => `Error: ${n}.`),
  );
  expect(errors[0].stack).toContain("room.test.ts");
});

test("a newcomer to a paused room connects, and gets the world when it resumes", async () => {
  const ann = await join({ room: "paused" });
  await steer(ann, { action: "pause" });
  const bob = await join({ room: "paused" });
  expect([bob.status.paused, mine(bob)]).toEqual([true, undefined]);
  await steer(ann, { action: "resume" });
  await expect.poll(() => mine(bob)).toBeDefined();
});
