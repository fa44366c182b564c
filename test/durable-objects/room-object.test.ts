import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import WebSocket from "ws";
import { CLOSE_CODES } from "../../room/protocol/socket.ts";
import { query } from "../support/duckdb.ts";
import { startTestPlatform, type TestPlatform } from "../support/platform.ts";
import { connectPlayer } from "../support/player.ts";

let platform: TestPlatform;

beforeAll(async () => {
  platform = await startTestPlatform({ access: "deployed" });
  for (const game of ["hopper", "gauges", "hoard"]) await platform.publish(game);
});

const enter = (game, room, search = {}) => connectPlayer(platform.url, game, room, search);
const get = (path) => platform.client.json("GET", path);
const post = (path, json?) => platform.client.json("POST", path, { json });
const table = (session, file) => platform.client.bytes(`/sessions/${session}/${file}.parquet`);
const join = async (game) =>
  (await (await fetch(`${platform.url}/games/${game}/join`, { method: "POST" })).json()).room;

async function ended(session) {
  await expect.poll(() => get(`/sessions/${session}`).catch(() => ({}))).toMatchObject({ complete: true });
  return get(`/sessions/${session}`);
}

function rowOf({ pos, trail, ...entity }) {
  return {
    ...entity,
    ...(pos && { pos_x: pos.x, pos_y: pos.y }),
    ...(trail && { trail: JSON.stringify(trail) }),
  };
}

test.each([
  [false, undefined],
  [true, "server_max_window_bits=11"],
  [{ clientMaxWindowBits: false }, "server_max_window_bits=11"],
  [{ serverMaxWindowBits: 10 }, "server_max_window_bits=10"],
])(
  "a client that offers the compression %j gets %s, and reads its welcome",
  async (perMessageDeflate, agreed) => {
    const url = `${platform.url.replace("http", "ws")}/games/hopper/rooms/packed/socket`;
    const socket = new WebSocket(url, { perMessageDeflate });
    const [[{ headers }], [first]] = await Promise.all([once(socket, "upgrade"), once(socket, "message")]);
    socket.close(CLOSE_CODES.left);
    expect(headers["sec-websocket-extensions"]?.match(/server_max_window_bits=\d+/)[0]).toBe(agreed);
    expect(JSON.parse(first)).toMatchObject({ type: "welcome" });
  },
);

test("a socket that asks for binary frames gets them, with no deflate", async () => {
  const a = await enter("gauges", "bytes", { encoding: "binary" });
  const binary = new Set();
  a.socket.on("message", (_data, isBinary) => binary.add(`${a.messages.at(-1).type} ${isBinary}`));
  a.send({
    type: "input",
    seq: 4,
    input: { type: "set", value: -0, serial: "76561198000000001", label: "🎲" },
  });
  await a.until(() => a.all("state").at(-1)?.ack === 4);
  expect(a.own).toMatchObject({ value: -0, serial: 76561198000000001n, label: "🎲" });
  expect([binary.has("state true"), binary.has("state false"), a.socket.extensions]).toEqual([
    true,
    false,
    "",
  ]);
  a.close(CLOSE_CODES.left);
});

test("DuckDB finds every cell of the export equal, bit for bit, to what the live room had", async () => {
  const a = await enter("gauges", "exact", { name: "a" });
  const live = new Map();
  a.onFrame = ({ tick }) =>
    live.set(
      tick,
      [...a.entities.values()].map(rowOf).sort((x, y) => x.id - y.id),
    );
  const b = await enter("gauges", "exact", { name: "b" });
  const values = [-0, Number.NaN, Infinity, -Infinity, 5e-324, 0.1 + 0.2];
  for (const [index, value] of values.entries()) {
    const label = `$NaN "${index}" <i>\u001b 🎲`;
    const player = index % 2 ? a : b;
    player.input({ type: "set", value, serial: "76561198000000001", label });
    await player.until(() => player.own?.label === label);
    expect(player.own).toMatchObject({ value, serial: 76561198000000001n });
    const { tick } = a;
    await a.until(() => a.tick > tick + 10);
  }
  a.close(1000);
  b.close(1000);
  const { session } = a.welcome;
  const { endTick, inputs } = await ended(session);
  const rows = await query("SELECT * EXCLUDE session FROM t ORDER BY tick, id", {
    t: await table(session, "export"),
  });
  const exported = new Map();
  for (const { tick, owner, ...cells } of rows) {
    const present = Object.entries(cells).filter(([, cell]) => cell !== null);
    exported.set(tick, [...(exported.get(tick) ?? []), { owner, ...Object.fromEntries(present) }]);
  }
  expect([exported.size, inputs]).toEqual([endTick + 1, values.length]);
  expect(live.size).toBeGreaterThan(12);
  for (const [tick, state] of live) expect(exported.get(tick)).toStrictEqual(state);
});

test("a session can be asked for as soon as a welcome or a restart names it, in a room of any plain name", async () => {
  const ann = await enter("hopper", "Friday_night.2");
  expect(await get(`/sessions/${ann.welcome.session}`)).toMatchObject({ room: "Friday_night.2", live: true });
  const { session } = await post("/games/hopper/rooms/Friday_night.2/control", { action: "restart" });
  expect(await get(`/sessions/${session}`)).toMatchObject({ live: true });
  ann.close(1000);
  await ended(session);
});

test("join fills a room, and a full one refuses over the socket", async () => {
  const room = await join("gauges");
  const a = await enter("gauges", room);
  expect(await join("gauges")).toBe(room);
  const b = await enter("gauges", room);
  expect(await join("gauges")).not.toBe(room);
  const c = await enter("gauges", room);
  expect(await c.until(() => c.closedWith)).toBe(CLOSE_CODES.refused);
  expect((await get("/games/gauges/rooms")).rooms).toEqual([{ room, players: 2, open: false }]);
  for (const player of [a, b]) player.close(1000);
  await expect.poll(() => get("/games/gauges/rooms")).toEqual({ rooms: [] });
});

test("close() with no code is no error: the seat waits out its time, and one leave is recorded", async () => {
  const a = await enter("gauges", "no-code");
  a.close();
  expect(await a.until(() => a.closedWith)).not.toBe(1006);
  const { id, durationMs } = await ended(a.welcome.session);
  expect(durationMs).toBeGreaterThan(200);
  expect((await get(`/sessions/${id}/log?kind=leave`)).entries).toHaveLength(1);
  expect(platform.printed).toEqual([]);
});

test("a player is sent its own secret and nobody else's, and a bad message gets an error", async () => {
  const [a, b] = [await enter("hopper", "secrets"), await enter("hopper", "secrets")];
  const { secret } = await b.until(() => b.own);
  await a.until(() => a.entities.has(b.own.id));
  expect(secret).toBeGreaterThanOrEqual(700_000);
  expect(a.entities.get(b.own.id)).not.toHaveProperty("secret");
  expect(JSON.stringify(a.messages)).not.toContain(b.welcome.resume);
  a.send(new Uint8Array(8));
  a.send("x".repeat(2_000_000));
  await a.until(() => a.all("error").length === 2);
  expect(a.all("error").map(({ code }) => code)).toEqual(["invalid-request", "too-large"]);
});

test("the owner steers a room and reads its log as it is played; a stranger can do neither", async () => {
  const a = await enter("hopper", "steered");
  const path = "/games/hopper/rooms/steered";
  await a.until(() => a.own);
  const { tick, session } = await post(`${path}/control`, { action: "pause" });
  expect(await post(`${path}/control`, { action: "step" })).toMatchObject({ tick: tick + 1, paused: true });
  expect((await get(`/sessions/${session}/log?tail=2`)).entries).toMatchObject([
    { kind: "pause" },
    { kind: "step" },
  ]);
  a.send({ type: "report", text: "look" });
  await expect
    .poll(() => get(`/sessions/${session}`))
    .toMatchObject({ live: true, flags: [{ kind: "report" }] });
  await expect(post(`${path}/control`, { action: "speed", value: 3 })).rejects.toMatchObject({
    code: "invalid-request",
  });
  await expect(get("/games/hopper/rooms/nobody")).rejects.toMatchObject({ code: "not-found" });
  for (const route of [
    `GET ${path}`,
    `POST ${path}/control`,
    "GET /games/hopper/rooms",
    "POST /games/hopper/stop",
    "POST /games/hopper/reload",
  ]) {
    const [method, to] = route.split(" ");
    expect([route, (await fetch(platform.url + to, { method })).status]).toEqual([route, 401]);
  }
});

test("a client that floods is closed, and the player beside it plays on", async () => {
  const [flooder, a] = [await enter("hopper", "flooded"), await enter("hopper", "flooded")];
  // The limit is a rate, so a busy machine could take any fixed number of messages slowly enough to pass.
  flooder.onFrame = () => {
    for (let count = 0; count < 20; count++) flooder.send({ type: "ping", padding: "x".repeat(8000) });
  };
  expect(await flooder.until(() => flooder.closedWith)).toBe(CLOSE_CODES.flooded);
  a.input({ type: "jump" });
  await a.until(() => a.own?.jumps === 1 && a.status.players.length === 1);
  a.close(1000);
});

test("the client in docs/rooms.md plays", async () => {
  await platform.publish(fileURLToPath(new URL("../../games/sumo", import.meta.url)));
  const page = await readFile(new URL("../../docs/rooms.md", import.meta.url), "utf8");
  const [, code] = /```js\n(.*?)```/s.exec(page);
  const run = new Function(
    "origin",
    "WebSocket",
    `return (async () => { ${code}; return { entities, socket }; })()`,
  );
  const { entities, socket } = await run(platform.url, WebSocket);
  await expect
    .poll(() => [...entities.values()])
    .toContainEqual(expect.objectContaining({ name: "Ann", facing: 0 }));
  socket.close(1000);
});

test("an unknown game is named, by join and over the socket", async () => {
  expect((await fetch(`${platform.url}/games/nope/join`, { method: "POST" })).status).toBe(404);
  const { messages } = await enter("nope", "room");
  expect(messages).toMatchObject([
    { type: "error", code: "not-found", message: expect.stringMatching(/"nope"/) },
  ]);
});

test("a published build waits for a reload; a deleted session stays deleted; stop leaves a whole one", async () => {
  await platform.publish("hopper", "copy");
  const a = await enter("copy", "room");
  await a.until(() => a.own);
  const { info } = await platform.publish("gauges", "copy");
  expect((await get("/games/copy/rooms/room")).build).toBe(a.welcome.build);
  const [{ session, restarted }] = (await post("/games/copy/reload")).rooms;
  expect(restarted).toMatch(/kind hopper was removed/);
  await a.until(() => a.status.build === info.hash && a.own?.def === "gauge");
  await expect.poll(async () => (await platform.fetch(`/sessions/${session}`)).status).toBe(200);
  await platform.fetch(`/sessions/${session}`, { method: "DELETE" });
  await a.until(() => a.status.session !== session);
  const { rooms } = await post("/games/copy/stop");
  expect(rooms).toEqual([{ room: "room", session: a.status.session }]);
  expect(await get(`/sessions/${a.status.session}`)).toMatchObject({ complete: true, continues: session });
  expect((await platform.fetch(`/sessions/${session}`)).ok).toBe(false);
});

test("after kill -9, players resume the same session with at most a second lost, and it has no gap", async () => {
  const hoarder = await enter("hoard", "killed");
  await hoarder.until(() => hoarder.tick > 0);
  const a = await enter("hopper", "killed");
  const jumpsAt = new Map();
  a.onFrame = ({ tick }) => {
    jumpsAt.set(tick, a.own.jumps);
    a.input({ type: "jump" });
  };
  await a.until(() => a.tick > 70);
  platform = await platform.restart();

  const back = await enter("hopper", "killed", { resume: a.welcome.resume });
  const [first] = await back.until(() => back.own && back.all("state"));
  expect(back.welcome).toMatchObject({ session: a.welcome.session, player: a.id });
  expect(a.tick - first.tick).toBeLessThanOrEqual(30);
  expect(back.own.jumps).toBeGreaterThanOrEqual(jumpsAt.get(first.tick) ?? 1);
  back.input({ type: "win" });
  const { id, gaps, inputs } = await ended(a.welcome.session);
  expect([gaps, inputs]).toEqual([[], back.own.jumps + 1]);
  await table(id, "export");
  expect((await get(`/sessions/${id}/export`)).report).toMatchObject({ faithful: true });

  const rich = await enter("hoard", "killed", { resume: hoarder.welcome.resume });
  await rich.until(() => rich.tick > rich.welcome.tick);
  expect([rich.welcome.session, rich.entities.get(0).weight]).toEqual([hoarder.welcome.session, 50]);
});
