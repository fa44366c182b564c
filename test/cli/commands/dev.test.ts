import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { connect } from "../../../client/index.ts";
import { openRecording } from "../../../room/recording/file.ts";
import { fixtureGame, runCli, scratchFolder, startCli } from "../../support/cli.ts";
import { hopperProject, isServing, startDev } from "../../support/dev.ts";
import { freePort } from "../../support/free-port.ts";
import { copyGame, editGame } from "../../support/game-copy.ts";
import { startTestPlatform } from "../../support/platform.ts";
import { connectPlayer } from "../../support/player.ts";

test("Ctrl-C in mid-play leaves no server, and a whole session that commands read without one", async () => {
  const { cwd } = hopperProject();
  const dev = await startDev(["game"], { cwd });
  const ann = await connectPlayer(dev.url, "hopper", "first", { name: "ann" });
  const { session } = ann.welcome;
  ann.input({ type: "jump" });
  await ann.until(({ own }) => own?.jumps === 1);

  const second = await runCli(["dev", "game"], { cwd });
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`already running on ${join(cwd, ".wrangler", "state")}, at ${dev.url}`),
  });
  // No flag and no token: the command finds both through the state folder.
  expect((await runCli(["room", "pause", "--json"], { cwd })).json).toMatchObject({ session, paused: true });

  await dev.stop();
  expect(dev).toMatchObject({ code: 0, stderr: "" });
  expect(dev.stdout).toContain(`${dev.url}/play/hopper?replay=${session}`);
  expect(await isServing(dev.url)).toBe(false);

  // Two at once, and one from a folder below.
  const [list, kept] = await Promise.all([
    runCli(["sessions", "--json"], { cwd: join(cwd, "game") }),
    runCli(["keep", "--json"], { cwd }),
  ]);
  expect(list.json.sessions).toMatchObject([{ id: session, inputs: 1, live: false, complete: true }]);
  expect(kept.json).toMatchObject({ id: session, kept: true });
});

test("after kill -9 of dev alone, its runtime goes too, and the next dev takes the same port and seats", async () => {
  const { cwd } = hopperProject();
  const first = await startDev(["game"], { cwd });
  const ann = await connectPlayer(first.url, "hopper", "first");
  await ann.until(({ tick }) => tick > 45);
  await first.stop("SIGKILL");
  await ann.until(({ closedWith }) => closedWith);
  expect(await isServing(first.url)).toBe(false);

  // A command in between must not wake the room, which would count its player as gone.
  expect((await runCli(["room"], { cwd })).stderr).toContain("no room is live");
  const second = await startDev(["game"], { cwd });
  expect(second.url).toBe(first.url);
  const back = await connectPlayer(second.url, "hopper", "first", { resume: ann.welcome.resume });
  expect(back.welcome).toMatchObject({ session: ann.welcome.session, player: ann.id });
  await second.stop();
});

test("/health answers only once the game is loaded and the sweep is done, which says what it removed", async () => {
  const { cwd } = hopperProject();
  const env = { TICKREEL_STATE: "elsewhere", TICKREEL_TOKEN: "my-own-token" };
  const before = await startTestPlatform({ state: join(cwd, "elsewhere") });
  await before.cli(["record", "game", "--ticks", 200, "--out", "a.tickreel"], { cwd });
  const { build, segmentJson } = await openRecording(readFileSync(join(cwd, "a.tickreel")));
  await before.client.storeBuild(build);
  // With no final segment, neither session sets off a sweep of its own.
  const first = await segmentJson(0);
  for (const session of ["older", "newer"]) {
    const segment = { ...first, header: { ...first.header, session } };
    await before.client.json("POST", "/sessions/ingest?import=true", {
      body: JSON.stringify({ game: "hopper", room: "r", segment }),
    });
  }
  await before.cli(["retention", "hopper", "--max-sessions", 1]);
  await before.close();

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const dev = startCli(["dev", "game", "--port", port, "--private"], { cwd, env });
  await expect.poll(() => isServing(url), { interval: 5, timeout: 50_000 }).toBe(true);
  expect((await fetch(`${url}/games/hopper/join`, { method: "POST" })).status).toBe(200);
  expect((await fetch(`${url}/sessions`)).status).toBe(401);
  const list = await fetch(`${url}/sessions`, { headers: { Authorization: "Bearer my-own-token" } });
  expect((await list.json()).sessions).toHaveLength(1);
  await expect.poll(() => dev.stdout).toContain("removed 1 session of hopper and left 1 (caps: 1 session,");

  const clash = await runCli(["dev", join(cwd, "game"), "--port", port]);
  expect(clash).toMatchObject({ code: 1, stderr: expect.stringContaining(`port ${port} is in use`) });
});

test("under --lan, a live session is read only with the token, which its printed link carries", async () => {
  const dev = await startDev(["game", "--lan"], hopperProject());
  expect(dev.stdout + dev.stderr).toMatch(
    /On a phone +http:\/\/[\d.]+:\d+\/play\/hopper\n|no address on a network/,
  );
  const { session } = (await connectPlayer(dev.url, "hopper", "first")).welcome;
  await expect.poll(() => dev.stdout).toContain(`?replay=${session}#token=${dev.token}`);
  expect((await fetch(`${dev.url}/sessions/${session}/recording`)).status).toBe(401);
  await dev.stop();
});

test("dev does not start on a game that does not compile, or on two games of one name", async () => {
  const { cwd, edit } = hopperProject();
  const twins = await runCli(["dev", "game", join(hopperProject().cwd, "game")], { cwd });
  expect(twins).toMatchObject({ code: 1, stderr: expect.stringContaining("both hold a game named hopper") });
  edit("tickRate: 30,", "tickRate: 30 30,");
  expect(await runCli(["dev", "game"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("game.ts:5"),
  });
});

test("a script's SIGINT to the whole group also leaves no server, and loses no input", async () => {
  const { cwd } = hopperProject();
  const dev = await startDev(["game"], { cwd, detached: true });
  const ann = await connectPlayer(dev.url, "hopper", "first", { name: "ann" });
  const sentAt = ann.tick;
  ann.input({ type: "jump" });
  await ann.until(({ tick }) => tick > sentAt + 10);

  process.kill(-Number(dev.child.pid), "SIGINT");
  await dev.exited;
  expect(dev).toMatchObject({ code: 0, stderr: "" });
  expect(await isServing(dev.url)).toBe(false);
  const { sessions } = (await runCli(["sessions", "--json"], { cwd })).json;
  expect(sessions).toMatchObject([{ id: ann.welcome.session, inputs: 1, live: false, complete: true }]);
});

test("a save says which bugs it fixed", async () => {
  const game = copyGame("market");
  const cwd = dirname(game);
  const script = ["order", "feast", "collect"].map((type) =>
    JSON.stringify({ tick: 1, player: "ann", input: { type } }),
  );
  writeFileSync(join(cwd, "ann.jsonl"), script.join("\n"));
  const [dev] = await Promise.all([
    startDev(["market"], { cwd }),
    runCli(["record", "market", "--ticks", 5, "--inputs", "ann.jsonl", "--out", "debt.tickreel"], { cwd }),
  ]);
  await runCli(["import", "debt.tickreel"], { cwd });
  editGame(game, ["&& me.ordered", "&& me.ordered && me.gold >= SWORD"]);
  await expect
    .poll(() => dev.stdout)
    .toContain("Bugs of market:\n  fixed      invariant noDebt: trader 1 has -4 gold");
  await dev.stop();
});

test("--lag delays each message, and dev names the line where a client's prediction read a hidden field", async () => {
  const dev = await startDev([fixtureGame("stray"), "--lag", 150, "--jitter", 15], { cwd: scratchFolder() });
  const room = await connect({ url: dev.url, game: "stray", WebSocket });
  expect(room.rttMs).toBeGreaterThan(115);
  const source = readFileSync(join(fixtureGame("stray"), "game.ts"), "utf8").split("\n");
  const line = source.findIndex((text) => text.includes("walker.wind")) + 1;
  room.send({ type: "trick", name: "drift" });
  await expect
    .poll(() => room.world() && dev.stdout)
    .toContain(`Prediction in stray: game.ts:${line}: drift reads walker.wind`);
  await room.leave();
  await dev.stop();
});
