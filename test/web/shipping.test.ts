import { cpSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { build as bundle } from "esbuild";
import { build, preview } from "vite";
import { afterAll, expect, test } from "vitest";
import WebSocket from "ws";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { connect, createGuest, createRoom } from "../../client/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { query } from "../support/duckdb.ts";
import { editGame } from "../support/game-copy.ts";
import { folderWith, gameSource } from "../support/game-folder.ts";
import { button, drawn, newPage, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

let platform = await startTestPlatform({ access: "deployed" });
await platform.publish(join(PACKAGE_ROOT, "games", "eights"));
await platform.publish("showcase");

const config = {
  root: join(PACKAGE_ROOT, "examples", "own-site"),
  logLevel: "warn",
  define: { TICKREEL_URL: JSON.stringify(platform.url) },
  build: { outDir: scratchFolder(), emptyOutDir: true },
  preview: { host: "localhost", port: 0 },
} as const;
await build(config);
const server = await preview(config);
afterAll(() => server.close());
/** To a browser, localhost is another site than the platform's 127.0.0.1. */
const [site] = server.resolvedUrls.local;

const roomOf = (page) => new URL(page.url()).searchParams.get("room");
const statusOf = (game: string, room: string) => platform.client.json("GET", `/games/${game}/rooms/${room}`);
const namesAt = (page) => viewOf(page).locator(".name").allInnerTexts();

test("the example site plays from another origin, reports, and comes back to its seat", async () => {
  const page = await newPage();
  await page.goto(`${site}?name=Ann`);
  await page.getByText("You are at table").waitFor();
  await button(page, "New private table").click();
  await page.getByText(/You are at table \w{3}-\w\w-\w{3}$/).waitFor();
  await page.getByText("Cards in your hand: 5").waitFor();
  await page.frameLocator("#stage iframe").getByRole("button", { name: "Draw" }).click();
  await page.getByText(/Cards in your hand: [6-9]/).waitFor();

  page.once("dialog", (prompt) => prompt.accept("the card is bent"));
  await button(page, "Report a problem").click();
  await page.getByText("Thank you").waitFor();
  const { session, players } = await statusOf("eights", roomOf(page));
  const { flags } = await platform.client.json("GET", `/sessions/${session}`);
  expect(flags).toMatchObject([{ kind: "report", message: "the card is bent" }]);

  await page.reload();
  await page.getByText(/Cards in your hand: [6-9]/).waitFor();
  expect(await statusOf("eights", roomOf(page))).toMatchObject({ session, players });
});

test("?embed plays in a frame on another site, where storage throws", async () => {
  const page = await newPage();
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied for this document", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  });
  const frame = `<iframe src="${platform.url}/play/showcase?embed&name=Ann" width="400" height="300"></iframe>`;
  await page.goto(`${site}?name=Host`);
  await page.setContent(frame);
  const embedded = page.frameLocator("iframe");
  await viewOf(embedded).locator("#world:not(:empty)").click();
  await page.keyboard.press("s");
  await expect.poll(() => drawn(embedded)).toMatchObject({ walkers: [{ name: "Ann", steps: 1 }] });
  expect(await embedded.locator(".stage iframe").boundingBox()).toMatchObject({ width: 400, height: 300 });
  expect(await embedded.getByRole("button").count()).toBe(0);
  expect(page.frames()[1].url()).toMatch(/embed.*room=/);
});

test("the play page creates a private room with options, joins it by code, and watches it", async () => {
  const ann = await visit(platform, "/play/eights?name=Ann");
  await button(ann, "Rooms").click();
  await ann.getByLabel("turnTimer").uncheck();
  await ann.getByLabel("pointsToWin").fill("50");
  await button(ann, "Create").click();
  const code = await ann.locator(".banner .room-code").innerText();

  const bob = await visit(platform, "/play/eights?name=Bob", { viewport: { width: 320, height: 568 } });
  await button(bob, "Rooms").click();
  const first = roomOf(bob);
  await button(bob, "Join by code").click();
  for (const mistyped of [code.slice(1), (code[0] === "A" ? "B" : "A") + code.slice(1)]) {
    await bob.getByLabel("Room code").fill(mistyped);
    await bob.keyboard.press("Enter");
    await bob
      .getByRole("alert")
      .getByText(new RegExp(`no .*${mistyped}`, "i"))
      .waitFor();
  }
  expect((await statusOf("eights", first)).players.at(-1)).toMatchObject({ name: "Bob", connected: true });
  await bob.getByLabel("Room code").fill(` ${code.replaceAll("-", " ").toLowerCase()} `);
  await bob.keyboard.press("Enter");
  await expect.poll(() => namesAt(ann)).toEqual(["Ann", "Bob", "House 3", "House 4"]);

  const eve = await visit(platform, `/play/eights?room=${code}&watch`);
  await expect.poll(() => namesAt(eve)).toEqual(["Ann", "Bob", "House 3", "House 4"]);
  expect(await viewOf(eve).locator(".hand .card:not(.back)").count()).toBe(0);
  await button(eve, "Take a seat").click();
  await expect.poll(() => viewOf(eve).locator(".hand .card:not(.back)").count()).toBe(5);

  const { session } = await statusOf("eights", roomOf(ann));
  await button(ann, "Rooms").click();
  await button(ann, "Create").click();
  await button(ann, "Go back to it").waitFor();
  await expect
    .poll(async () => (await statusOf("eights", code)).players[0])
    .toMatchObject({ name: "Ann", connected: false });
  await button(ann, "Go back to it").click();
  await expect.poll(() => namesAt(ann)).toEqual(["Ann", "Bob", expect.any(String), "House 4"]);

  const recording = await platform.client.bytes(`/sessions/${session}/recording`);
  expect(String(gunzipSync(recording))).toContain('"options":{"turnTimer":false,"pointsToWin":50}');
});

test("an address with a bad token, bad options or no way to watch says why, and offers a way to play", async () => {
  const page = await newPage();
  const refusals = [
    ["eights?room=typo#player=abc", /token is not a token/, "Play as a guest"],
    ['eights?options={"pointsToWin":-4}', /pointsToWin must be at least 0/, "Play without these options"],
    ["showcase?watch", /takes no spectators/, "Find another room"],
  ];
  for (const [path, reason, wayOut] of refusals) {
    await page.goto(`${platform.url}/play/${path}`);
    await page.getByText(reason).waitFor();
    await button(page, wayOut).click();
    await page.locator(".badge.live").getByText("Live").waitFor();
  }
});

test("a second tab is another guest, a closed tab's player comes back, and Play again keeps everyone", async () => {
  const first = await visit(platform, "/play/showcase?room=tabs");
  const { me } = await drawn(first);
  const openTab = async () => {
    const tab = await first.context().newPage();
    await tab.goto(`${platform.url}/play/showcase?room=tabs`);
    return tab;
  };
  const second = await openTab();
  const other = (await drawn(second)).me;
  expect(other).not.toBe(me);

  await first.close();
  await expect.poll(async () => (await statusOf("showcase", "tabs")).players[0].connected).toBe(false);
  const third = await openTab();
  expect((await drawn(third)).me).toBe(me);

  const { session } = await statusOf("showcase", "tabs");
  await third.keyboard.press("w");
  await button(second, "Play again").click();
  await third.getByText("The game has ended").waitFor({ state: "detached" });
  const after = await statusOf("showcase", "tabs");
  expect(after.session).not.toBe(session);
  expect(after.players.map(({ id }) => id)).toEqual([me, other]);
});

test("eights says whose turn it is, and that a turn timed out while the room slept", async () => {
  const page = await visit(platform, "/play/eights?room=slow");
  await viewOf(page).getByText("Your turn").waitFor();
  await expect.poll(async () => (await statusOf("eights", "slow")).asleep).toBe(true);
  const { time } = await statusOf("eights", "slow");
  const tune = { action: "tune", name: "turnSeconds", value: Math.ceil(time) + 4 };
  await platform.client.json("POST", "/games/eights/rooms/slow/control", { json: tune });
  await viewOf(page)
    .getByText(/You ran out of time. The house (played|drew) .* for you/)
    .waitFor();
});

test("eights explains an illegal move, takes a double click on Draw as one, and fits a phone either way up", async () => {
  // The deal is random, so this one is fixed: the hand has no heart, and the card to draw is one.
  const stacked = ["2♣", "3♣", "4♣", "5♣", "6♣"];
  const deal = `const first = ["A♥", ...${JSON.stringify(stacked)}];
    const pack = [...first, ...PACK.filter((card) => !first.includes(card) && card !== "9♥")];
    pack.splice(21, 0, "9♥");`;
  const folder = scratchFolder();
  cpSync(join(PACKAGE_ROOT, "games", "eights"), folder, { recursive: true });
  await platform.publish(editGame(folder, ["const pack = shuffled(PACK);", deal]), "stacked");
  const page = await visit(platform, `/play/stacked?options={"turnTimer":false}`);
  const card = (name: string) => viewOf(page).getByRole("button", { name, exact: true });
  await card("2 of clubs").click({ force: true });
  await viewOf(page).getByText("2♣ does not fit. Play a ♥, an A or an eight.").waitFor();
  await card("Draw").dblclick({ delay: 150 });
  await card("Pass").waitFor();

  for (const [width, height] of [
    [320, 568],
    [568, 320],
    [330, 250],
  ]) {
    await page.setViewportSize({ width, height });
    const misplaced = () =>
      viewOf(page)
        .locator(".table")
        .evaluate((table) => {
          const boxes = (selector) =>
            [...table.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
          const [hand] = boxes(".south .hand");
          const isOutside = (box) => box.left < 0 || box.right > innerWidth || box.bottom > innerHeight;
          const isOnHand = (box) => box.right > hand.left && box.bottom > hand.top;
          return [...boxes("button").filter(isOutside), ...boxes(".piles > *").filter(isOnHand)].length;
        });
    await expect.poll(misplaced, { message: `${width}×${height}` }).toBe(0);
  }
  await card("9 of hearts").click();
  await viewOf(page).getByText("You played 9♥").waitFor();
  expect(await platform.client.json("GET", "/sessions/last")).toMatchObject({ game: "stacked", inputs: 2 });
});

test("a view that draws its own ending is not covered, and starts a rematch", async () => {
  const view = `export default (element, { send, rematch }) => {
    let over;
    element.onclick = () => (over ? rematch() : send({ type: "win" }));
    return { drawsEnding: true, draw(_world, { ended }) { element.textContent = (over = ended)?.result ?? "Playing"; } };
  };`;
  const game = gameSource().replace(
    "systems:",
    'inputs: { win: {} }, onInput(world) { world.end("Well done"); }, systems:',
  );
  await platform.publish(folderWith({ "game.ts": game, "view.ts": view }));
  const page = await visit(platform, "/play/probe");
  await viewOf(page).getByText("Playing").click();
  await viewOf(page).getByText("Well done").waitFor();
  expect(await page.locator(".notice").count()).toBe(0);
  await viewOf(page).getByText("Well done").click();
  await viewOf(page).getByText("Playing").waitFor();
});

test("a page that only connects carries under 22 KB of the client, gzipped, and none of zod", async () => {
  const { outputFiles } = await bundle({
    stdin: { contents: 'export { connect } from "tickreel/client";', resolveDir: PACKAGE_ROOT },
    alias: { "tickreel/client": join(PACKAGE_ROOT, "dist", "node", "client.js") },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(22_000);
  expect(outputFiles[0].text).not.toContain("$Zod");
});

test("the panel, the MCP tools and sessions.parquet know a player across sessions, and how each ended", async () => {
  await platform.publish("duel");
  const { player, token } = await createGuest({ url: platform.url, game: "duel" });
  const sessions = [];
  for (const name of ["Ann", "Annie"]) {
    const duel = { url: platform.url, game: "duel", options: { goal: 1 } };
    const room = await connect({ ...duel, room: await createRoom(duel), name, player: token, WebSocket });
    room.send({ type: "point" });
    await new Promise((resolve) => room.on("end", resolve));
    await room.leave();
    sessions.unshift(room.session);
  }
  const ended = sessions.map((id) => ({ id, result: { winner: player } }));
  await expect
    .poll(() => platform.client.json("GET", `/sessions?player=${player}`))
    .toMatchObject({ sessions: ended });

  const mcp = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${platform.token}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL("/mcp", platform.url), { requestInit }));
  const ask = async (name, input) =>
    JSON.parse((await mcp.callTool({ name, arguments: input })).content[0].text);
  expect(await ask("list_sessions", { player })).toMatchObject({ sessions: ended });
  expect(await ask("describe_session", { session: sessions[0] })).toMatchObject({
    result: { winner: player },
  });
  expect(await ask("get_world", { session: sessions[1] })).toMatchObject({
    options: { goal: 1 },
    players: [{ id: player, saved: { wins: 1 } }],
  });
  await mcp.close();

  const out = scratchFolder();
  await platform.cli(["export", "--game", "duel", "--tables", "inputs", "--out", out]);
  const tables = { s: join(out, "sessions.parquet"), i: join(out, "inputs", "**", "*.parquet") };
  const sql =
    "SELECT player, count(*)::INT AS wins FROM s JOIN i USING (session) WHERE (result ->> 'winner') = player GROUP BY 1";
  expect(await query(sql, tables)).toEqual([{ player, wins: 2 }]);

  const page = await visitAsOwner(platform, "/");
  await page.locator(`[data-session="${sessions[1]}"]`).getByText("Result winner: Ann").waitFor();
  await page.getByRole("link", { name: "Annie", exact: true }).click();
  const card = page.getByRole("region", { name: "Chosen player" });
  await card.getByText("Also played as Ann").waitFor();
  await card.getByText("wins: 2").waitFor();
  await expect.poll(() => page.locator("[data-session]").count()).toBe(2);
  await button(page, "Forget saved data").click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await card.getByText("wins: 0").waitFor();
  await page.goBack();
  expect(page.url()).toBe(`${platform.url}/`);
});

test("eights sleeps through a kill -9 with nobody there, and goes on from another browser as one session", async () => {
  const room = await createRoom({ url: platform.url, game: "eights", options: { turnTimer: false } });
  const handAt = (page) =>
    viewOf(page)
      .locator(".hand button")
      .evaluateAll((cards) => cards.map((card) => card.ariaLabel));
  const laptop = await visit(platform, `/play/eights?room=${room}&name=Ann`);
  await viewOf(laptop).getByText("Your turn").waitFor();
  const hand = await handAt(laptop);
  await button(laptop, "Panel").click();
  await button(laptop, "Use another device").click();
  const link = await laptop.evaluate(() => navigator.clipboard.readText());
  await laptop.context().close();
  await expect
    .poll(() => statusOf("eights", room))
    .toMatchObject({ asleep: true, players: [{ connected: false }] });
  const { session, players } = await statusOf("eights", room);

  platform = await platform.restart();
  const phone = await newPage({ viewport: { width: 390, height: 844 }, hasTouch: true });
  await phone.goto(link);
  await expect.poll(() => handAt(phone)).toEqual(hand);
  expect(phone.url()).toBe(`${platform.url}/play/eights?room=${room}`);
  await viewOf(phone).getByRole("button", { name: "Draw" }).tap();
  await expect.poll(() => handAt(phone)).toHaveLength(6);
  expect(await statusOf("eights", room)).toMatchObject({
    session,
    players: [{ ...players[0], connected: true }],
  });

  await platform.client.json("POST", `/games/eights/rooms/${room}/control`, { json: { action: "stop" } });
  await expect
    .poll(() => platform.client.json("GET", `/sessions/${session}`))
    .toMatchObject({ complete: true, flagged: false, inputs: 1 });
  const cwd = folderWith({ "match.tickreel": await platform.client.bytes(`/sessions/${session}/recording`) });
  expect(await platform.cli(["verify", "match.tickreel"], { cwd })).toMatchObject({ code: 0 });
});
