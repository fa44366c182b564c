import { buffer } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { memorySink, observe } from "../../recorder/index.ts";
import { field } from "../../room/engine/field.ts";
import { recordingLines, textLine, trackCutsLine } from "../../room/recording/lines.ts";
import { input, join } from "../support/engine.ts";
import { copyGame } from "../support/game-copy.ts";
import { buildProbe, SPINNING_WASM } from "../support/game-folder.ts";
import { button, drawn, newPage, record, upload, viewOf, visit } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";
import { perfTrack } from "../support/stored-session.ts";

const platform = await startTestPlatform();
const build = await platform.publish("showcase");
const MARKUP = `<img src=x onerror="document.title='hacked'">`;
const cues = [
  join(1, "ann"),
  { ...join(1, "bob"), name: MARKUP },
  input(20, "ann", { type: "say", text: MARKUP }),
  input(150, "bob", { type: "trip" }),
];
const play = (session: string) => record(build, { session, ticks: 300, cues, keepStates: true });
const { segments, states } = await play("whole");

beforeAll(async () => {
  const holed = (await play("holed")).segments.filter(({ header }) => header.startTick !== 120);
  await upload(platform, "showcase", holed);
  await upload(platform, "showcase", segments);
  await upload(platform, "showcase", [
    perfTrack("whole", "ann", [{ tick: 90, frameMs: 16.6, drawMs: 2.1, rttMs: 38 }]),
  ]);
});

const watch = (query: string) => visit(platform, `/play/showcase?replay=${query}`);
const slider = (page) => page.getByRole("slider", { name: "Timeline" });
const reaches = (page, tick: number) => expect.poll(async () => (await drawn(page)).tick).toBe(tick);

async function scrubTo(page, tick: number) {
  const { x, y, width, height } = await slider(page).boundingBox();
  await page.mouse.click(x + (width * tick) / 300, y + height / 2);
  await reaches(page, tick);
}

async function drop(page, name: string, bytes: Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      return transfer;
    },
    [name, bytes.toString("base64")],
  );
  await page.getByRole("heading", { name: "Sessions" }).waitFor();
  await page.dispatchEvent("body", "dragenter", { dataTransfer });
  await page.getByText("Drop a .tickreel file").dispatchEvent("drop", { dataTransfer });
}

const fileOf = (session: string, parts) =>
  buffer(recordingLines({ game: "showcase", session }, build, parts));

test("a link opens paused at its tick, on the state and checksum that Node had, trigonometry and ** included", async () => {
  const page = await watch("whole&tick=210");
  await reaches(page, 210);
  expect((await drawn(page)).walkers).toMatchObject(
    states[210].entities.filter(({ def }) => def === "walker"),
  );
  await page.getByText(`Checksum ${states[210].checksum}, as recorded`).waitFor();
  await button(page, "Checksums match").waitFor();
  expect(
    await viewOf(page)
      .getByAltText("coin")
      .evaluate((image) => image.naturalWidth),
  ).toBe(24);
  expect((await drawn(page)).tick).toBe(210);
});

test("seeking to 120, 120, 50 and 120 shows the coin and its log line once at 120, and not at 50", async () => {
  const page = await watch("whole&tick=0");
  await page.getByRole("tab", { name: "Log" }).click();
  for (const tick of [120, 120, 50, 120]) {
    await scrubTo(page, tick);
    const expected = tick === 120 ? 1 : 0;
    expect((await drawn(page)).coins).toBe(expected);
    await expect
      .poll(() => page.getByRole("list", { name: "Log" }).getByText("minted").count())
      .toBe(expected);
  }
  expect(await viewOf(page).locator("#events li").count()).toBe(0);
});

test("`last` plays to its end at any speed, with smooth fields gliding and each event drawn once", async () => {
  const page = await watch("last");
  await page.getByText("whole").waitFor();
  await button(page, "Pause").click();
  await page.keyboard.press("Home");
  await reaches(page, 0);
  const before = await viewOf(page).locator("#events li").count();
  await button(page, "4×").click();
  await page.keyboard.press("Space");
  await reaches(page, 300);
  await button(page, "Play").waitFor();
  expect((await viewOf(page).locator("#events li").allInnerTexts()).slice(before)).toEqual([
    "said",
    "minted",
  ]);
  expect((await drawn(page)).glided).toBe(true);
});

test("keys step either way and jump to marks, also from inside the view, and the link follows", async () => {
  const page = await watch("whole&tick=59");
  await reaches(page, 59);
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  await reaches(page, 61);
  await slider(page).fill("10");
  await reaches(page, 10);
  await slider(page).press("ArrowRight");
  await reaches(page, 11);
  await slider(page).fill("61");
  await reaches(page, 61);
  await viewOf(page).locator("#world").click();
  await page.keyboard.press("Shift+ArrowRight");
  await reaches(page, 91);
  await page.keyboard.press("]");
  await reaches(page, 150);
  await page
    .getByRole("alert")
    .getByText(/at tick 150: .*tripped/)
    .waitFor();
  await button(page, "Link to this tick").click();
  const link = `${platform.url}/play/showcase?replay=whole&tick=150`;
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  await page.waitForURL(link);
});

test("a player's point of view hides what was hidden from them, and markup stays text", async () => {
  const page = await watch("whole&tick=40&as=bob");
  const secrets = async () => (await drawn(page)).walkers.map(({ secret }) => secret);
  await expect.poll(secrets).toEqual([undefined, 7002]);
  expect((await drawn(page)).me).toBe("bob");
  await page.getByLabel("Point of view").selectOption({ label: "See all" });
  await expect.poll(secrets).toEqual([7001, 7002]);

  await page.locator("summary").getByText(MARKUP).waitFor();
  await page.getByRole("tab", { name: "Log" }).click();
  await page.getByLabel("Least severity").selectOption("warning");
  await expect
    .poll(() => page.locator(".log li").allInnerTexts())
    .toEqual([expect.stringContaining("<img src=x")]);
  expect(await page.locator("img[src=x]").count()).toBe(0);
});

test("a click on a number plots it over the session, above the phases and the perf track", async () => {
  const page = await watch("whole&tick=90");
  await button(page, "Plot walker 1 · wave").click();
  const plot = page.getByRole("figure", { name: "walker 1 · wave" });
  await plot.locator("canvas").waitFor();
  expect(
    await page.locator(".phases > span").evaluateAll((spans) => spans.map(({ title }) => title)),
  ).toEqual(["round 1: ticks 30 to 60, unfinished", "round 2: ticks 60 to 300, unfinished"]);
  expect(await page.getByRole("figure", { name: "Perf track" }).locator("output").allInnerTexts()).toEqual([
    "16.6",
    "2.1",
    "38.0",
  ]);

  const waves = states.map(({ entities }) => entities[0]?.wave ?? 0);
  await plot.getByRole("button", { name: /^max/ }).click();
  await reaches(page, waves.indexOf(Math.max(...waves)));
});

test("a gap is drawn, named and stepped over, and a session with no track says so", async () => {
  const page = await watch("holed&tick=150");
  await page.getByText("The recording has no tick 150. This is tick 180").waitFor();
  await reaches(page, 180);
  await button(page, "1 gap").waitFor();
  await page.getByTitle("Gap: ticks 121 to 179 are missing").waitFor();
  await page.getByText("Perf: not recorded").waitFor();
  await page.keyboard.press("ArrowLeft");
  await reaches(page, 120);
});

test("a dropped file opens, and its cut track and a checksum that differs are named", async () => {
  const cut = { kind: "perf", producer: "ann", tick: 200, reason: "budget" } as const;
  const altered = structuredClone(segments);
  altered[1].checksums.find(({ tick }) => tick === 90).checksum = "0000000000000000";
  const page = await visit(platform, "/");
  await drop(page, "altered.tickreel", Buffer.concat([await fileOf("whole", altered), trackCutsLine([cut])]));
  await page.getByText("Cut at the limit, at tick 200").waitFor();
  await button(page, "Diverges at tick 90").waitFor();
  await button(page, "divergence at tick 90: the replay differs from what was played").click();
  await page.getByText("recorded as 0000000000000000").waitFor();
});

test("a seek that parts from what was played says so, though playing straight through matches", async () => {
  const counter = ["export default", "let calls = 0;\nexport default"];
  const forgetful = await buildGame(copyGame("showcase", counter, ["+= world.tunables.stride", "= calls++"]));
  const played = await record(forgetful, { session: "forgetful", ticks: 300, cues });
  await platform.client.storeBuild(forgetful);
  await upload(platform, "showcase", played.segments);
  const page = await watch("forgetful&tick=0");
  await button(page, "Checksums match").waitFor();
  await scrubTo(page, 160);
  await button(page, "Diverges at tick 150").waitFor();
});

test("a cut file plays its prefix, and a file that is no recording says so", async () => {
  const page = await visit(platform, "/");
  await drop(page, "cut.tickreel", (await fileOf("whole", segments)).subarray(0, -40));
  await button(page, "Incomplete").waitFor();
  await page.getByText(/The file is cut short.*The end of the session is missing/).waitFor();
  expect(await slider(page).getAttribute("aria-valuemax")).toBe("240");

  await page.goto(platform.url);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "", buffer: Buffer.from("hi") });
  await page.getByText("Could not open notes.txt").waitFor();
  await page.getByText("This is not a recording").waitFor();
});

test("a build that hangs in wasm is stopped at the deadline, and the page says why", async () => {
  const body = 'if (world.tick === 5 && "importScripts" in globalThis) spin();';
  const stuck = await buildProbe(body, 'import { spin } from "./a.wasm";', { "a.wasm": SPINNING_WASM });
  await platform.client.storeBuild(stuck);
  await upload(platform, "probe", (await record(stuck, { session: "stuck", ticks: 10 })).segments);
  const page = await newPage();
  await page.clock.install();
  await page.goto(`${platform.url}/play/probe?replay=stuck&tick=4`);
  await page.getByText(/^Checksum \w+/).waitFor();
  await page.clock.fastForward(20_000);
  await page.getByText("Checking…").waitFor();
  await page.keyboard.press("End");
  await expect
    .poll(() => page.clock.fastForward(10_000).then(() => page.locator(".stage").innerText()))
    .toContain("has not answered for 30 s");
  await button(page, "Not checked").waitFor();
  await expect.poll(() => page.workers().length).toBe(0);
});

test("a recorded build runs under an opaque origin, with no network", async () => {
  const page = await watch("whole&tick=1");
  await reaches(page, 1);
  const reach = await page.workers()[0].evaluate(
    async (url) => [
      self.origin,
      await fetch(url, { mode: "no-cors" }).then(
        () => "reached",
        () => "refused",
      ),
    ],
    `${platform.url}/health`,
  );
  expect(reach).toEqual(["null", "refused"]);
});

test("a game that was observed elsewhere is watched in the generic view, its entity 0 included", async () => {
  const sink = memorySink();
  const recorder = observe({
    name: "rally",
    tickRate: 30,
    entities: { car: { speed: field.number() } },
    sink,
  });
  for (let tick = 1; tick <= 40; tick++) recorder.frame([{ def: "car", id: 0, speed: tick / 4 }]);
  await recorder.close();
  const page = await visit(platform, "/");
  await drop(page, "rally.tickreel", Buffer.from(await sink.recording()));
  await button(page, "Checksums match").waitFor();
  await page.keyboard.press("End");
  await expect.poll(() => viewOf(page).getByRole("cell").allInnerTexts()).toEqual(["0", "10"]);
});

test("an unknown session is an error that names it", async () => {
  const page = await watch("nonesuch");
  await page.getByText("Could not open this session").waitFor();
  expect(await page.locator(".notice p").innerText()).toContain("nonesuch");
});

test("a file that is cut within its tracks says so, and does not call them unrecorded", async () => {
  const track = textLine(JSON.stringify(perfTrack("whole", "ann", [{ tick: 90, frameMs: 16.6 }])));
  const page = await visit(platform, "/");
  await drop(page, "cut.tickreel", Buffer.concat([await fileOf("whole", segments), track.subarray(0, -20)]));
  await page.getByText(/The file is cut short.*tracks may be lost/).waitFor();
  await page.getByText("Perf: none in what can be read").waitFor();
  expect(await button(page, "Checksums match").count()).toBe(0);
});

test("numbers keep their digits, and a bigint's plot finds its greatest value", async () => {
  const sink = memorySink();
  const entities = { till: { cash: field.number(), serial: field.bigint() } };
  const recorder = observe({ name: "shop", tickRate: 30, entities, sink });
  for (const step of [0n, 1n, 3n, 2n])
    recorder.frame([{ def: "till", id: 1, cash: 1234598.04, serial: 2n ** 60n + step }]);
  await recorder.close();
  const page = await visit(platform, "/");
  await drop(page, "shop.tickreel", Buffer.from(await sink.recording()));
  expect(await button(page, "Plot till 1 · cash").innerText()).toBe("1234598.04");
  await button(page, "Plot till 1 · serial").click();
  await button(page, `max ${2n ** 60n + 3n}`).click();
  await expect.poll(() => slider(page).getAttribute("aria-valuenow")).toBe("3");
  expect(await page.locator(".plot output").innerText()).toBe(`${2n ** 60n + 3n}`);
});

test("as one player, the log and the plots hold only what that player was sent", async () => {
  const rule =
    "visible: (world, _player, entity) => entity.def !== 'walker' || world.tick <= 50,\n  systems: {";
  const foggy = await buildGame(copyGame("showcase", ["systems: {", rule]));
  const late = [cues[0], cues[2], join(30, "bob"), input(35, "ann", { type: "say", text: "welcome" })];
  await platform.client.storeBuild(foggy);
  await upload(
    platform,
    "showcase",
    (await record(foggy, { session: "foggy", ticks: 90, cues: late })).segments,
  );
  const page = await watch("foggy&tick=40&tool=log&plot=walker.1.x+walker.1.secret");
  const shown = async () => ({
    kinds: await page.locator(".log li strong").allInnerTexts(),
    landmarks: await page.locator(".plot button.text").allInnerTexts(),
  });
  await expect.poll(shown).toEqual({
    kinds: ["join", "said", "join", "phase-begin", "said"],
    landmarks: ["min 1", "max 90", "min 7001", "max 7001"],
  });
  await page.getByLabel("Point of view").selectOption("bob");
  await expect.poll(shown).toEqual({ kinds: ["said"], landmarks: ["min 30", "max 50"] });
  await page.getByText("Never sent to this player").waitFor();
});

test("fields hand the keys back, and the address follows to the last tick", async () => {
  const page = await watch("whole&tick=10&as=ann");
  await reaches(page, 10);
  await page.getByLabel("Point of view").focus();
  await page.getByLabel("Point of view").selectOption("bob");
  await page.keyboard.press("ArrowRight");
  await reaches(page, 11);
  await page.getByLabel("Find an entity").fill("walk");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowRight");
  await reaches(page, 12);
  await page.getByLabel("Find an entity").click();
  await scrubTo(page, 100);
  await page.keyboard.press("End");
  await page.waitForURL(/replay=whole&tick=300&as=bob$/);

  // By the keyboard, a closed menu changes at each arrow, and must keep the focus.
  await page.getByLabel("Point of view").focus();
  for (const key of ["ArrowUp", "ArrowUp", "Escape", "Home"]) await page.keyboard.press(key);
  await page.waitForURL(/replay=whole&tick=0$/);
});

test("on a phone, near marks are tapped apart, a report names its player, and the log has room", async () => {
  const reported = structuredClone((await play("reported")).segments);
  const report = (tick, player, text) => ({
    ...{ tick, kind: "report", severity: "warning", by: "room", source: "room", entity: null },
    facts: JSON.stringify({ player, text }),
  });
  reported[0].log.push(report(50, "ann", "long ".repeat(190)), report(55, "ann", "later"));
  reported[2].log.push(report(150, "ann", "he fell"));
  await upload(platform, "showcase", reported);
  const phone = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };
  const page = await visit(platform, "/?replay=reported&tick=0", phone);
  const verdict = page.getByText("Checksums match");
  expect(await verdict.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  await verdict.tap();
  await page.getByText(/This browser replayed the session/).waitFor();
  await button(page, "Dismiss").tap();
  await page.getByRole("button", { name: /^report by ann at tick 50/ }).tap();
  await reaches(page, 50);
  const note = await page.locator(".deck .banner").boundingBox();
  const stage = await page.locator(".stage").boundingBox();
  expect(stage.y + stage.height).toBeLessThanOrEqual(note.y);
  expect(stage.height).toBeGreaterThan(150);
  await button(page, "Next mark").tap();
  await reaches(page, 55);
  expect(await page.getByRole("button", { name: /at tick 150/ }).count()).toBe(2);
  await page.getByRole("button", { name: /^fault at tick 150/ }).tap();
  await page
    .getByRole("alert")
    .getByText(/Report by ann at tick 150: he fell/)
    .waitFor();
  await page
    .getByRole("alert")
    .getByText(/Fault at tick 150/)
    .waitFor();
  await button(page, "Dismiss").tap();

  await Promise.all([page.waitForEvent("download"), button(page, "Download the recording").tap()]);
  await button(page, "Panel").tap();
  await page.getByRole("tab", { name: "Log" }).tap();
  for (const viewport of [phone.viewport, { width: 568, height: 320 }]) {
    await page.setViewportSize(viewport);
    expect((await page.getByRole("list", { name: "Log" }).boundingBox()).height).toBeGreaterThan(110);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
  }

  // A long note, a plot and the panel are more than fits.
  await page.goto(`${platform.url}/?replay=reported&tick=50&tool=log&plot=walker.1.x`);
  await page.getByText(/^Report by ann at tick 50/).waitFor();
  await page.locator(".plot canvas").waitFor();
  const isOnTop = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  for (const viewport of [phone.viewport, { width: 568, height: 320 }]) {
    await page.setViewportSize(viewport);
    const lastTab = page.getByRole("tab").last();
    for (const control of [button(page, "Play"), page.getByLabel("Point of view"), lastTab])
      await expect.poll(() => control.evaluate(isOnTop)).toBe(true);
  }
  await page.setViewportSize(phone.viewport);
  await button(page, "Dismiss").tap();
  await page.getByRole("tab", { name: "Source" }).tap();
  await page.locator(".source").waitFor();
  await page.locator(".deck").evaluate((deck) => deck.scrollTo(0, 0));
  await expect.poll(() => page.locator(".track").evaluate(isOnTop)).toBe(true);
});

test("the log stays at its end when the phone is turned, unless the reader has scrolled up", async () => {
  const said = Array.from({ length: 30 }, (_, index) =>
    input(index + 2, "ann", { type: "say", text: `${index} is a number that takes a while to say` }),
  );
  const talk = await record(build, { session: "talk", ticks: 40, cues: [cues[0], ...said] });
  await upload(platform, "showcase", talk.segments);
  const page = await watch("talk&tick=40&tool=log");
  const log = page.getByRole("list", { name: "Log" });
  const below = () => log.evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight);
  await log.getByText("29 is a number").waitFor();
  await page.setViewportSize({ width: 568, height: 320 });
  await expect.poll(below).toBeLessThan(2);
  await log.evaluate((list) => new Promise((onscroll) => Object.assign(list, { onscroll, scrollTop: 0 })));
  await page.setViewportSize({ width: 320, height: 568 });
  await page.keyboard.press("ArrowLeft");
  await reaches(page, 39);
  expect(await log.evaluate(({ scrollTop }) => scrollTop)).toBe(0);
});

test("the viewer opens under the locale C, and shows a link that the clipboard refuses", async () => {
  const page = await newPage();
  await page.addInitScript(() => {
    Object.defineProperty(Navigator.prototype, "language", { get: () => "C" });
    if (navigator.clipboard) navigator.clipboard.writeText = () => Promise.reject(new Error("denied"));
  });
  await page.goto(`${platform.url}/play/showcase?replay=whole&tick=90`);
  await page.locator(".perf canvas").waitFor();
  await reaches(page, 90);
  await button(page, "Link to this tick").click();
  expect(await page.getByRole("dialog").getByRole("textbox").inputValue()).toBe(page.url());
});
