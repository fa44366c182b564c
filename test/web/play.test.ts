import { expect, test } from "vitest";
import { query } from "../support/duckdb.ts";
import { copyGame } from "../support/game-copy.ts";
import { folderWith, gameSource } from "../support/game-folder.ts";
import { button, drawn, newPage, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const platform = await startTestPlatform();
await platform.publish("showcase");
await platform.publish("viewless");

const statusOf = (room: string) => platform.client.json("GET", `/games/showcase/rooms/${room}`);
const factsOf = async (session: string, kind: string) =>
  (await platform.client.json("GET", `/sessions/${session}/log?kind=${kind}`)).entries.map(({ facts }) =>
    JSON.parse(facts),
  );
const steer = (room: string, action: string) =>
  platform.client.json("POST", `/games/showcase/rooms/${room}/control`, { json: { action } });
const walkersOf = async (page, key: string) => (await drawn(page)).walkers.map((walker) => walker[key]);
const shows = (page, key: string, values: unknown[]) =>
  expect.poll(() => walkersOf(page, key)).toEqual(values);
const MARKUP = `<img src=x onerror="alert(1)">`;

test("two pages play together with no click first, and the replay has the state that they saw", async () => {
  const ann = await visitAsOwner(platform, `/play/showcase?name=${encodeURIComponent(MARKUP)}`);
  await shows(ann, "name", [MARKUP]);
  const bob = await visit(platform, "/play/showcase?name=Bob");
  await shows(bob, "name", [MARKUP, "Bob"]);
  await ann.keyboard.press("s");
  for (const key of "ssm") await bob.keyboard.press(key);
  await shows(ann, "steps", [1, 2]);
  await shows(ann, "secret", [7001, undefined]);
  await shows(bob, "secret", [undefined, 7002]);
  await viewOf(ann).getByText("said").waitFor();
  await expect.poll(async () => (await drawn(bob)).glided).toBe(true);

  await ann.getByRole("list", { name: "Players" }).getByText(MARKUP).waitFor();
  await ann.getByRole("tab", { name: "Log" }).click();
  await ann.getByLabel("Kind").selectOption("said");
  await expect
    .poll(() => ann.locator(".log li").allInnerTexts())
    .toEqual([expect.stringContaining("<img src=x")]);
  expect(await ann.locator("img[src=x]").count()).toBe(0);

  await button(bob, "Report this moment").click();
  await bob.getByLabel("What happened").fill("my walker sank");
  await bob.keyboard.press("Enter");
  await button(ann, "Pause").click();
  await bob.getByText("Paused").waitFor();
  const { session, tick } = await statusOf(new URL(ann.url()).searchParams.get("room"));
  await expect.poll(async () => (await drawn(ann)).tick).toBe(tick);
  const { me, walkers } = await drawn(ann);

  await button(ann, "Resume").click();
  await ann.keyboard.press("w");
  await bob.getByText("The game has ended").waitFor();
  await bob.getByText(`winner: ${MARKUP}`).waitFor();
  await expect
    .poll(async () => (await platform.client.json("GET", `/sessions/${session}`)).complete)
    .toBe(true);
  await ann.goto(`${platform.url}/play/showcase?replay=${session}&tick=${tick}&as=${me}`);
  await button(ann, "Checksums match").waitFor();
  expect((await drawn(ann)).walkers).toEqual(walkers);
  await ann.getByRole("button", { name: /^report by Bob at tick \d+: my walker sank$/ }).waitFor();

  const perf = await platform.client.bytes(`/sessions/${session}/perf.parquet`);
  const measured = await query(
    "SELECT DISTINCT producer FROM perf WHERE frameMs > 0 AND drawMs >= 0 AND rttMs > 0",
    { perf },
  );
  expect(measured).toContainEqual({ producer: me });
}, 120_000);

test("a key reaches the view's element, once, though the control that had the focus is gone", async () => {
  const page = await visit(platform, "/play/showcase?room=unfocused");
  await drawn(page);
  const heard = await viewOf(page)
    .locator("#view")
    .evaluateHandle((element) => {
      const heard = [];
      for (const type of ["keydown", "keyup"]) {
        const hear = (where) => (event) =>
          heard.push(
            `${type} ${event.keyCode}@${event.location}${event.ctrlKey ? "+ctrl" : ""} on the ${where}`,
          );
        element.addEventListener(type, hear("element"));
        addEventListener(type, hear("window"));
      }
      const card = element.appendChild(document.createElement("button"));
      card.textContent = "Play this card";
      card.onclick = () => card.remove();
      return heard;
    });
  await viewOf(page).getByText("Play this card").click();
  for (const key of ["s", "ShiftRight", "Control+z"]) await page.keyboard.press(key);
  const events = [
    ...["keydown 83@0", "keyup 83@0", "keydown 16@2", "keyup 16@2"],
    ...["keydown 17@1+ctrl", "keydown 90@0+ctrl", "keyup 90@0+ctrl", "keyup 17@1"],
  ];
  await expect
    .poll(() => heard.jsonValue())
    .toEqual(events.flatMap((event) => [`${event} on the element`, `${event} on the window`]));
  await expect.poll(async () => (await drawn(page)).walkers[0].steps).toBe(1);
});

test("what is broadcast as a player joins reaches their view, once", async () => {
  const hello = [
    "onJoin(world, player) {",
    'onJoin(world, player) { world.log("hello", {}, { broadcast: true });',
  ];
  await platform.publish(copyGame("showcase", hello), "greeter");
  const page = await visit(platform, "/play/greeter");
  await drawn(page);
  await page.keyboard.press("m");
  const events = viewOf(page).locator("#events li", { hasNotText: "minted" });
  await expect.poll(() => events.allInnerTexts()).toEqual(["hello", "said"]);
});

test("a view can reach neither the page nor the owner's token", async () => {
  const page = await visitAsOwner(platform, "/play/showcase?room=nosy");
  await drawn(page);
  expect(await page.evaluate(() => Object.values(localStorage))).toContain(platform.token);
  const found = await viewOf(page)
    .locator("body")
    .evaluate(() => {
      const places = [
        () => localStorage.length,
        () => sessionStorage.length,
        () => parent.location.href,
        () => parent.document.title,
      ];
      const reach = (place) => {
        try {
          return place();
        } catch (error) {
          return error.name;
        }
      };
      return {
        guarded: places.map(reach),
        open: [document.baseURI, document.referrer, document.documentElement.outerHTML].join(),
      };
    });
  expect(found.guarded).toEqual(Array(4).fill("SecurityError"));
  expect(found.open).not.toContain(platform.token);
});

/** A page whose connection the test can stall, or drop for as long as `meanwhile` takes. */
async function visitOnShakyNetwork(path: string) {
  const page = await newPage();
  const network = { isCut: false, isStalled: false, server: undefined };
  await page.routeWebSocket(/socket/, (socket) => {
    if (network.isCut) return socket.close({ code: 3000 });
    const server = socket.connectToServer();
    socket.onMessage((message) => network.isStalled || server.send(message));
    Object.assign(network, { server, isStalled: false });
  });
  await page.goto(platform.url + path);
  async function drop(meanwhile = async () => {}) {
    network.isCut = true;
    await network.server.close({ code: 3000 });
    await page.getByText("Reconnecting").waitFor();
    await meanwhile();
    network.isCut = false;
    await page.getByText("Reconnecting").waitFor({ state: "detached" });
  }
  return { page, drop, stall: () => Object.assign(network, { isStalled: true }) };
}

test("a page keeps its seat through a dropped socket and a reload", async () => {
  const { page, drop } = await visitOnShakyNetwork("/play/showcase?room=shaky");
  await shows(page, "steps", [0]);
  const { me, walkers } = await drawn(page);
  await drop();
  await page.keyboard.press("s");
  await shows(page, "steps", [1]);

  await page.reload();
  expect(await drawn(page)).toMatchObject({ me, walkers: [{ name: walkers[0].name }] });
  expect(walkers[0].name).toMatch(/^[A-Z][a-z]+ [A-Z][a-z]+$/);
  await shows(page, "steps", [1]);
});

test("no key stays held through a drop or a reload, though the view knows nothing of held inputs", async () => {
  const files = {
    "game.ts": `import { defineGame, field } from "tickreel";
      export default defineGame({ name: "drift", tickRate: 30, entities: {}, globals: { dx: field.int() },
        inputs: { move: { dx: field.int() } }, onInput(world, _player, { dx }) { world.globals.dx = dx; } });`,
    "view.ts": `export default (element, { send }) => {
      let sent = 0;
      const move = (dx) => dx !== sent && send({ type: "move", dx: (sent = dx) });
      element.onkeydown = () => move(1);
      element.onkeyup = () => move(0);
      return { draw(world) { element.textContent = "dx " + world.globals.dx; } };
    };`,
  };
  await platform.publish(folderWith(files));
  const { page, drop } = await visitOnShakyNetwork("/play/drift");
  const reads = (text) => viewOf(page).getByText(text).waitFor();
  await reads("dx 0");
  await page.keyboard.down("d");
  await reads("dx 1");
  await drop(() => page.keyboard.up("d"));
  await reads("dx 0");
  await page.keyboard.down("d");
  await reads("dx 1");
  await page.reload();
  await reads("dx 0");
});

test("a report is thanked only once it is stored, and keeps its text and its session when it is not", async () => {
  const { page, drop, stall } = await visitOnShakyNetwork("/play/showcase?room=reported");
  await drawn(page);
  const first = (await statusOf("reported")).session;
  await button(page, "Report this moment").dblclick();
  expect(await page.evaluate(() => getSelection().containsNode(document.querySelector("iframe"), true))).toBe(
    false,
  );
  await page.getByLabel("What happened").fill("my walker sank");
  stall();
  await page.keyboard.press("Enter");
  await button(page, "Sending…").waitFor();
  await drop();
  await page.getByRole("alert").getByText("before the room confirmed the report").waitFor();
  expect(await factsOf(first, "report")).toEqual([]);

  const { session } = await steer("reported", "restart");
  await expect.poll(async () => (await drawn(page)).walkers.length).toBe(1);
  await page.waitForFunction(() => document.querySelector(".badge.live"));
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("the game has restarted").waitFor();
  expect(await factsOf(session, "report")).toEqual([]);
  await page.keyboard.press("Enter");
  await page.getByText("Thank you").waitFor();
  expect(await factsOf(session, "report")).toMatchObject([{ text: "my walker sank" }]);
  // Space is the game's again, and does not open another report.
  await page.keyboard.press("Space");
  await page.keyboard.press("s");
  await shows(page, "steps", [1]);
});

test("a report past the rate limit keeps its text, and the list says who made each", async () => {
  const page = await visit(platform, "/play/showcase?room=chatty&name=Annabel Lee");
  await drawn(page);
  const field = page.getByLabel("What happened");
  let sent = 0;
  while (!(await field.count()) && sent < 30) {
    await button(page, "Report this moment").click();
    await field.fill(`number ${++sent}`);
    await page.keyboard.press("Enter");
    await page.waitForFunction(() => !document.querySelector("dialog:not(:has([role=alert]))"));
  }
  await page.getByRole("alert").getByText("may report 10 moments a minute").waitFor();
  expect(await field.inputValue()).toBe(`number ${sent}`);
  expect(await page.getByText("Thank you").count()).toBe(0);

  await page.goto(`${platform.url}/?room=chatty`);
  await page.getByRole("link", { name: /^report by Annabel Lee at tick \d+ ?: number 1$/ }).waitFor();
});

test("on a phone, a newcomer is told why a paused room has no picture, and no banner covers the game", async () => {
  await drawn(await visit(platform, "/play/showcase?room=held"));
  await steer("held", "pause");
  const page = await visit(platform, "/play/Showcase/?room=held", { viewport: { width: 320, height: 568 } });
  await page.getByText("The game is on hold").waitFor();
  await steer("held", "step");
  await shows(page, "steps", [0, 0]);
  await page.getByText("The game is on hold").waitFor({ state: "detached" });
  const banner = await page.getByText("Paused").boundingBox();
  expect((await page.locator(".stage iframe").boundingBox()).y).toBeGreaterThan(banner.y + banner.height);

  await platform.client.json("POST", "/games/showcase/stop");
  await page.getByText("The server was stopped").waitFor();
});

test("a refused input, a view that throws and a fault are each explained, and play can start again", async () => {
  const page = await visit(platform, "/play/showcase?room=fragile");
  await drawn(page);
  await page.keyboard.press("e");
  await page.getByText("Say something").waitFor();
  await page.keyboard.press("b");
  await page.getByText("The game’s view failed: Error: the view is broken").waitFor();
  const { session } = await statusOf("fragile");
  await expect
    .poll(() => factsOf(session, "view-error"))
    .toEqual([
      {
        player: expect.any(String),
        message: "Error: the view is broken",
        stack: expect.stringMatching(/^at view\.ts:24$/m),
        at: expect.any(Number),
      },
    ]);
  await page.keyboard.press("c");
  await page.getByText("The game has failed").waitFor();
  await page.getByText(/walk failed at tick \d+ \(game\.ts:\d+\): .*walked backward/).waitFor();
  await button(page, "Play again").click();
  await shows(page, "steps", [0]);
});

test("an address with no such game says so in words", async () => {
  const page = await newPage();
  for (const path of [
    "/play/nonesuch",
    "/play/Nonesuch/?room=a",
    "/play/nonesuch_2",
    "/play/nonesuch/more",
  ]) {
    await page.goto(platform.url + path);
    await page.getByText("Could not join").waitFor();
    expect(await page.locator(".notice p").innerText()).toMatch(/^[^^]*nonesuch[^^]*$/);
  }
});

test("a game with no view gets a form for each input and a table of each kind, and says that it has no bot", async () => {
  const page = await visitAsOwner(platform, "/play/viewless?name=Ann");
  const view = viewOf(page);
  const typed = {
    amount: "2.25",
    count: "3",
    serial: "76561198000000001",
    label: MARKUP,
    "pos.y": "-4",
    extra: '{"tags":["a"]}',
  };
  for (const [label, text] of Object.entries(typed)) await view.getByLabel(label, { exact: true }).fill(text);
  await view.getByLabel("lit").check();
  await view.getByRole("button", { name: "place" }).click();
  await expect
    .poll(() => view.getByRole("cell").allInnerTexts())
    .toEqual([
      "1",
      "Ann",
      "2.25",
      "3",
      "76561198000000001",
      "true",
      MARKUP,
      "{x: 0, y: -4}",
      '{tags: ["a"]}',
    ]);
  await page.getByText("This game has no bot").waitFor();
});

/** A view with this set-up, on a phone in the dark. */
async function onPhone(game: string, setUp: string) {
  const view = `import { defineView } from "tickreel/view";
    export default defineView((element) => { ${setUp}; return { draw() {} }; });`;
  await platform.publish(folderWith({ "game.ts": gameSource(), "view.ts": view }), game);
  const phone = { viewport: { width: 360, height: 652 }, hasTouch: true, colorScheme: "dark" } as const;
  return visit(platform, `/play/${game}`, phone);
}

test("a canvas made for a laptop is shown whole on a phone, and a touch lands on the same pixel", async () => {
  const page = await onPhone(
    "wide",
    `element.innerHTML = " <canvas width=720 height=480></canvas> ";
    element.onpointerdown = ({ offsetX, offsetY }) => { element.title = [offsetX, offsetY].map(Math.round); }`,
  );
  const canvas = viewOf(page).locator("canvas");
  await expect.poll(() => canvas.boundingBox()).toEqual({ x: 0, y: 232, width: 360, height: 240 });
  await page.mouse.click(300, 332);
  await viewOf(page).getByTitle("600,200").waitFor();
});

test("a view of plain text follows the theme, and a finger can scroll it", async () => {
  const page = await onPhone("tall", `element.innerHTML = "<p>the color of a canvas</p>".repeat(100)`);
  const look = (element) => [getComputedStyle(element).color, getComputedStyle(element).touchAction];
  await expect
    .poll(() => viewOf(page).locator("#view").evaluate(look))
    .toEqual(["rgb(255, 255, 255)", "manipulation"]);
  await viewOf(page)
    .locator("p")
    .first()
    .evaluate(({ style }) => style.setProperty("background", "yellow"));
  await expect.poll(() => viewOf(page).locator("#view").evaluate(look)).toContain("rgb(0, 0, 0)");
});

test("in a replay, Space does not press the game's button that has the focus", async () => {
  const page = await onPhone(
    "pressed",
    `element.innerHTML = "<button onclick=this.append('!')>Deal</button>"`,
  );
  await viewOf(page).getByText("Deal").waitFor();
  await platform.client.json("POST", "/games/pressed/stop");
  await page.getByRole("link", { name: "Watch the replay" }).click();
  await page.getByRole("timer").waitFor();
  const deal = viewOf(page).getByRole("button");
  await deal.focus();
  await deal.evaluate((it) => it.addEventListener("keyup", ({ key }) => it.append(key)));
  for (const key of ["Space", "x"]) await page.keyboard.press(key);
  await expect.poll(() => deal.textContent()).toBe("Dealx");
});
