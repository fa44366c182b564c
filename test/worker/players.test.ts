import { setTimeout } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { CLOSE_CODES } from "../../room/protocol/socket.ts";
import { folderWith } from "../support/game-folder.ts";
import { startTestPlatform, type TestPlatform } from "../support/platform.ts";
import { connectPlayer } from "../support/player.ts";

let platform: TestPlatform;

beforeAll(async () => {
  platform = await startTestPlatform({ access: "deployed" });
  const build = await platform.publish("duel");
  await platform.client.publish(build, "other");
});

/** As anyone. */
async function ask(method, path, json?, headers = {}) {
  const response = await fetch(`${platform.url}/games/${path}`, {
    method,
    headers,
    body: JSON.stringify(json),
  });
  return { status: response.status, ...(await response.json()) };
}

const asOwner = (method, path, json?) => platform.client.json(method, path, { json });
const guest = (game = "duel") => ask("POST", `${game}/players`);
const privateRoom = async (options = {}) => (await ask("POST", "duel/rooms", { options })).room;
const savedOf = async ({ player }) => (await asOwner("GET", `/games/duel/players/${player}`)).saved;

async function enter(room, query = {}) {
  const player = await connectPlayer(platform.url, "duel", room, query);
  await player.until(({ tick, closedWith }) => tick >= 0 || closedWith);
  return player;
}

async function refusalOf(room, query) {
  const player = await enter(room, query);
  return { ...player.all("error")[0], closedWith: player.closedWith };
}

async function win(player) {
  player.input({ type: "point" });
  await player.until(({ status }) => status.ended);
}

test("a player's wins add up across rooms and a rematch, are ranked, outlive their sessions, and can be forgotten", async () => {
  const [ann, bob] = [await guest(), await asOwner("POST", "/games/duel/players", { id: "Bob@example.com" })];
  const seat = async ({ token }, name) => enter(await privateRoom({ goal: 1 }), { player: token, name });
  const [first, second, third] = [await seat(ann, ""), await seat(ann, "Ann"), await seat(bob, "Bob")];
  expect([first.id, second.id, third.id]).toEqual([ann.player, ann.player, bob.player]);
  await Promise.all([first, second, third].map(win));
  await expect.poll(() => savedOf(ann)).toEqual({ wins: 2, pin: 0 });

  const { session } = first.status;
  first.send({ type: "rematch" });
  first.send({ type: "rematch" });
  await first.until(({ status, own }) => status.session !== session && own?.wins === 2);
  await win(first);
  await asOwner("DELETE", `/sessions/${first.status.session}`);
  await expect
    .poll(async () => (await ask("GET", "duel/leaderboard?by=wins")).players)
    .toEqual([
      { player: ann.player, name: "Ann", value: 3 },
      { player: bob.player, name: "Bob", value: 1 },
    ]);

  expect(await ask("GET", "duel/leaderboard?by=pin")).toMatchObject({ status: 400 });
  expect(await ask("GET", `duel/players/${ann.player}`)).toMatchObject({ status: 401 });
  expect(await ask("DELETE", `duel/players/${ann.player}`)).toMatchObject({ status: 401 });
  await expect(asOwner("DELETE", `/games/dule/players/${ann.player}`)).rejects.toThrow('no game "dule"');
  await asOwner("DELETE", `/games/duel/players/${ann.player}`);
  expect(await savedOf(ann)).toEqual({ wins: 0, pin: 0 });
  expect((await ask("GET", "duel/leaderboard?by=wins")).players).toMatchObject([{ name: "Bob" }]);
});

test("nobody plays as another by an id, a forged token or another game's, and only the owner makes accounts", async () => {
  const [ann, eve] = [await guest(), await guest()];
  const account = await asOwner("POST", "/games/duel/players", { id: ann.player });
  expect(account.player).not.toBe(ann.player);
  expect(await asOwner("POST", "/games/duel/players", { id: ann.player })).toEqual(account);
  expect(await ask("POST", "duel/players", { id: "admin" })).toMatchObject({ status: 401 });
  const forged = [ann, account].map(({ player }) => eve.token.replace(eve.player, player));
  for (const player of [ann.player, "", ...forged, (await guest("other")).token]) {
    expect(await refusalOf("theirs", { player })).toMatchObject({
      code: "unauthorized",
      message: expect.stringContaining("token"),
      closedWith: CLOSE_CODES.refused,
    });
  }
});

test("a token's newest socket takes its seat in a full, locked room, and a spectator there hears no secret", async () => {
  const [room, { token }] = [await privateRoom(), await guest()];
  const [ann, bob] = [await enter(room, { player: token }), await enter(room)];
  ann.input({ type: "plan", text: "a feint" });
  await ann.until(({ own }) => own.plan);
  expect(await refusalOf(room, {})).toMatchObject({ code: "conflict" });
  expect(await refusalOf(room, { player: token, displace: false })).toMatchObject({
    closedWith: CLOSE_CODES.replaced,
  });
  const again = await enter(room, { player: token });
  expect(again.own.plan).toBe("a feint");
  expect(await ann.until(({ closedWith }) => closedWith)).toBe(CLOSE_CODES.replaced);

  const watchers = [await enter(room, { watch: "" }), await enter(room, { watch: "", player: token })];
  expect(await refusalOf(room, { watch: "" })).toMatchObject({
    message: expect.stringContaining("2 spectators"),
  });
  watchers[0].input({ type: "point" });
  bob.input({ type: "point" });
  expect(await watchers[0].until((watcher) => watcher.all("error")[0])).toMatchObject({ code: "forbidden" });
  for (const watcher of watchers) {
    await watcher.until(({ entities }) => entities.get(2)?.points === 1);
    const heard = JSON.stringify(watcher.messages);
    for (const secret of ["feint", token, again.welcome.resume]) expect(heard).not.toContain(secret);
  }
});

test("options and codes reach the room, or get an error that names the cause", async () => {
  const code = await privateRoom({ map: "dunes" });
  expect(await refusalOf(code, { options: '{"map":"yard"}' })).toMatchObject({ code: "conflict" });
  expect((await enter(code.toLowerCase())).entities.get(0).map).toBe("dunes");
  const { room } = await ask("POST", "duel/join", { options: { map: "dunes" } });
  expect(room).not.toBe(code);
  expect((await enter(room)).entities.get(0).map).toBe("dunes");
  expect((await ask("POST", "duel/join")).room).not.toBe(room);
  expect(await ask("POST", "duel/join", { options: { goal: 3, map: "dunes" } })).toMatchObject({ room });
  expect((await enter("named", { options: '{"map":"cave"}' })).entities.get(0).map).toBe("cave");

  const typo = (code[0] === "A" ? "B" : "A") + code.slice(1);
  expect(await refusalOf(typo, {})).toMatchObject({ message: expect.stringContaining("no such room") });
  expect(await refusalOf("named", { options: '{"map":"yard"}' })).toMatchObject({ code: "conflict" });
  expect((await ask("POST", "duel/rooms", { options: { goal: 99 } })).error.message).toMatch(
    /options\.goal.*9/,
  );
  expect((await ask("POST", "duel/join", { options: { mop: 1 } })).error.message).toContain("mop");
});

test("one address's joins are rate-limited, and another's are not", async () => {
  const join = (ip) => ask("POST", "unknown/join", undefined, { "CF-Connecting-IP": ip });
  // The count starts again on the minute.
  let allowed = 0;
  while (allowed <= 600 && (await join(`2001:db8::${allowed.toString(16)}`)).status !== 429) allowed++;
  expect(allowed).toBeGreaterThanOrEqual(300);
  expect(allowed).toBeLessThanOrEqual(600);
  expect((await join("2001:db8:0:1::1")).status).toBe(404);
});

test("a match sleeps through hibernation, a stop, a sweep and a kill -9, and is one session that verifies from its file", async () => {
  const [room, { token }] = [await privateRoom({ goal: 4 }), await guest()];
  // A laptop that was shut: it has yet to hear that another socket took its seat.
  const laptop = await enter(room, { player: token });
  laptop.socket.pause();
  const ann = await enter(room, { player: token });
  const point = async (player, points) => {
    player.input({ type: "point" });
    await player.until(({ own, status }) => own?.points === points && (status.asleep || status.ended));
  };
  await point(ann, 1);
  ann.send({ type: "ping" });
  expect(await ann.until((player) => player.all("pong")[0])).toEqual({ type: "pong", tick: ann.tick });
  // The runtime puts an object away after ten seconds without an event, and has no way to ask for that.
  await setTimeout(11_000);
  await point(ann, 2);
  laptop.close(1000);
  laptop.socket.resume();
  await laptop.until(({ closedWith }) => closedWith);
  expect(await asOwner("GET", `/games/duel/rooms/${room}`)).toMatchObject({ players: [{ connected: true }] });
  ann.close(1001);
  await expect
    .poll(() => asOwner("GET", `/games/duel/rooms/${room}`))
    .toMatchObject({ asleep: true, players: [{ connected: false }] });
  await asOwner("POST", "/games/duel/stop");
  await asOwner("PUT", "/games/duel/retention", { maxSessions: 1 });
  await asOwner("POST", "/sweep");
  await asOwner("PUT", "/games/duel/retention", { maxSessions: 100 });

  await platform.close();
  platform = await startTestPlatform({
    access: "deployed",
    state: platform.state,
    token: "another-owners-token",
  });
  const back = await enter(room, { player: token });
  const { session } = ann.welcome;
  expect(back.welcome.session).toBe(session);
  await point(back, 3);
  await point(back, 4);
  await expect
    .poll(() => asOwner("GET", `/sessions/${session}`))
    .toMatchObject({ complete: true, flagged: false });
  expect((await asOwner("GET", `/sessions/${session}/log?kind=restore`)).entries).toEqual([]);
  const cwd = folderWith({ "match.tickreel": await platform.client.bytes(`/sessions/${session}/recording`) });
  expect(await platform.cli(["verify", "match.tickreel"], { cwd })).toMatchObject({ code: 0 });
});
