import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { folderWith } from "./support/game-folder.ts";
import { startTestPlatform } from "./support/platform.ts";
import { connectPlayer } from "./support/player.ts";

/** Every word that starts with HUSH is a secret from all players but Ann. */
const GAME = `
import { defineGame, field } from "tickreel";
import { riddle } from "./riddle.ts";

const none = { visible: "none" } as const;
const owner = { visible: "owner" } as const;
const TABLE = ["HUSHconstant"]; // HUSHcomment

export default defineGame({
  name: "vault",
  tickRate: 30,
  spectators: 4,
  predict: ["walk"],
  rewind: { spy: ["pos"], ghost: ["pos"] },
  options: { word: field.string("HUSHoption", none) },
  saved: { wins: field.int(), diary: field.string("HUSHsavedDefault", none), pin: field.string("", owner) },
  globals: { answer: field.string(riddle, none), HUSHname: field.int(0, none), doom: field.boolean(false, none) },
  entities: {
    spy: {
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      hand: field.json<string[]>([], owner),
      orders: field.json({ to: "HUSHjsonDefault" }, none),
      code: field.string("", { ...none, was: "HUSHformerName" }),
    },
    ghost: { pos: field.vec2(), says: field.string("HUSHghostDefault") },
  },
  inputs: { whisper: { text: field.string() }, slip: {}, doom: {} },
  resources: { safe: { create: () => ({ key: "HUSHresource" }), save: (safe) => safe.key, load: (key) => ({ key: String(key) }) } },
  setup(world) {
    world.spawn("ghost");
    world.spawn("ghost", { says: "HUSHghost" });
    world.beginPhase("HUSHphase");
    console.log("HUSHconsole");
  },
  onJoin(world, player, { name }) {
    const isAnn = name === "Ann";
    world.spawn("spy", { hand: isAnn ? ["HUSHhand"] : [], code: TABLE[0] }, { owner: player });
    world.save(player, { add: { wins: 1 }, set: { diary: "HUSHdiary", pin: isAnn ? "HUSHpin" : "" } });
  },
  onInput(world, player, input) {
    if (input.type === "whisper") world.log("whisper", { text: input.text }, { to: [player] });
    if (input.type === "doom") world.globals.doom = true;
    if (input.type === "slip") throw new Error(world.globals.answer);
    world.onServer(() => world.log("HUSHlogKind", { text: "HUSHonServer" }));
  },
  systems: {
    walk(world) {
      for (const spy of world.all("spy")) spy.pos.x += 1;
    },
    HUSHsystem(world) {
      if (world.globals.doom) throw new Error("HUSHfatal " + world.globals.answer);
    },
  },
  invariants: { HUSHinvariant: (world) => (world.players.length > 1 ? "HUSHbroken" : undefined) },
  visible: (_world, _player, entity) => entity.def !== "ghost" && TABLE.length > 0 || entity.owner === "HUSHvisible",
  bot: (world) => (world.tick === 1e9 ? [{ type: "whisper", text: "HUSHbot" }] : []),
});`;

const FILES = {
  "game.ts": GAME,
  "riddle.ts": 'export const riddle = "HUSHriddle";',
  "view.ts": `import { defineView } from "tickreel/view";
    import type game from "./game.ts";
    export default defineView<typeof game>({ draw() {} });`,
};

const ROUTES = readFileSync(join(PACKAGE_ROOT, "test/fixtures/surface.txt"), "utf8").match(
  /^\/\S* [A-Z]+$/gm,
);
const secretsIn = (text) => [...new Set(String(text).match(/HUSH\w+/g))].sort();

test("no byte that a player or a spectator can get of a deployed platform holds a secret", async () => {
  const platform = await startTestPlatform({ access: "deployed", onLog() {} });
  const { url } = platform;
  const build = await platform.publish(folderWith(FILES));
  const heard = [];
  const tokenOf = async () => (await fetch(`${url}/games/vault/players`, { method: "POST" })).json();
  const [annsToken, bobsToken] = [await tokenOf(), await tokenOf()];

  const ann = await connectPlayer(url, "vault", "den", { name: "Ann", player: annsToken.token });
  const bob = await connectPlayer(url, "vault", "den", { name: "Bob", player: bobsToken.token });
  const spectator = await connectPlayer(url, "vault", "den", { watch: "" });
  for (const query of ["encoding=binary", "encoding=binary&watch"]) {
    const socket = new WebSocket(`${url.replace("http", "ws")}/games/vault/rooms/den/socket?${query}`);
    socket.on("message", (data) => heard.push(data));
    await new Promise((resolve) => socket.once("message", resolve));
  }
  const { session } = ann.welcome;
  // A client that lacked these would neither predict nor say what it saw.
  const { description } = await (await fetch(`${url}/builds/${build.info.hash}/view`)).json();
  expect(description).toMatchObject({ predict: ["walk"], rewind: { spy: ["pos"], ghost: ["pos"] } });

  async function askEveryRoute() {
    const names = {
      game: "vault",
      room: "den",
      hash: build.info.hash,
      id: session,
      player: annsToken.player,
    };
    for (const route of ROUTES) {
      const [pattern, method] = route.split(" ");
      const path = pattern.replace(/:(\w+)/g, (_, name) => names[name] ?? "x");
      for (const query of path.endsWith("leaderboard") ? ["?by=wins", "?by=pin", "?by=diary"] : [""]) {
        const response = await fetch(url + path + query, { method });
        heard.push(JSON.stringify([...response.headers]), await response.text());
      }
    }
  }

  ann.input({ type: "whisper", text: "HUSHwhisper" });
  ann.send({ type: "report", text: "HUSHreport", id: 1 });
  await ann.until(() => ann.all("reported")[0]);
  bob.input({ type: "slip" });
  bob.input({ type: "unknown" });
  await bob.until(() => bob.all("error")[0]);
  await askEveryRoute();
  bob.input({ type: "doom" });
  for (const each of [bob, spectator]) await each.until(() => each.status.ended?.reason === "fault");
  const latecomer = await connectPlayer(url, "vault", "den", { watch: "" });
  await askEveryRoute();

  heard.push(JSON.stringify([bob.messages, spectator.messages, latecomer.messages]));
  expect(secretsIn(heard.join("\n"))).toEqual([]);
  for (const proof of [annsToken.token, ann.welcome.resume]) expect(heard.join("\n")).not.toContain(proof);
  expect(secretsIn(JSON.stringify(ann.messages))).toEqual(["HUSHhand", "HUSHpin", "HUSHwhisper"]);

  // The owner gets every one, so none was lost on the way, and the room's random key is among what no player got.
  await expect
    .poll(() => platform.client.json("GET", `/sessions/${session}`))
    .toMatchObject({ complete: true });
  const recording = String(gunzipSync(await platform.client.bytes(`/sessions/${session}/recording`)));
  const planted = secretsIn(`${Object.values(FILES)} HUSHwhisper HUSHreport`);
  expect(secretsIn(recording)).toEqual(expect.arrayContaining(planted));
  const { keyframe } = JSON.parse(recording.split("\n").find((line) => line.includes('"keyframe":{')));
  for (const key of [keyframe.random.key, keyframe.loadSeed]) expect(heard.join("\n")).not.toContain(key);
});
