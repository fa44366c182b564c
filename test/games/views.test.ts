import { afterAll, expect, test } from "vitest";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { launchBrowser } from "../support/browser.ts";
import { join } from "../support/engine.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

/** A game's view on a phone, drawing player "a" one tick in. */
async function openView(folder, arrange = (_snapshot) => {}) {
  const build = await buildGame(folder);
  const simulation = loadInNode(build).create(1);
  simulation.run({ toTick: 1, cues: [join(1, "a")] });
  const snapshot = simulation.snapshot();
  arrange(snapshot);
  const page = await browser.newPage({ viewport: { width: 390, height: 700 } });
  const sent = [];
  await page.setContent('<!doctype html><main style="position: fixed; inset: 0"></main>');
  await page.exposeFunction("send", (input) => sent.push(input));
  await page.evaluate(
    ([code, { globals, entities }, tunables]) => {
      const all = (kind) => entities.filter(({ def }) => def === kind);
      const world = { tick: 1, dt: 0.1, globals, tunables, all, nameOf: () => "<b>Ann</b>" };
      const view = new Function(`return ${code}`)()(document.querySelector("main"), {
        me: "a",
        send: window.send,
      });
      setInterval(() => view.draw(world, { events: [] }), 50);
    },
    [build.view, { globals: snapshot.globals, entities: snapshot.entities }, build.info.description.tunables],
  );
  return { page, sent };
}

test("in eights, only cards that fit can be pressed, and an eight asks for a suit", async () => {
  const { page, sent } = await openView("games/eights", ({ globals, entities }) => {
    Object.assign(globals, { top: "5♥", suit: "♥" });
    entities[0].hand = ["8♣", "9♣", "J♥"];
  });
  const button = (name) => page.getByRole("button", { name, exact: true });
  expect(await button("9 of clubs").isDisabled()).toBe(true);
  expect(await page.locator(".south .name").textContent()).toBe("<b>Ann</b>");
  await button("9 of clubs").click({ force: true });
  await expect.poll(() => page.getByRole("status").innerText()).toMatch(/Your turn\s+9♣ does not fit/);
  await button("8 of clubs").click();
  await button("diamonds").click();
  await expect.poll(() => sent).toEqual([{ type: "play", card: "8♣", suit: "♦" }]);
});

test("in eights, pressing Draw twice draws once, and a phone held sideways shows the whole hand", async () => {
  const { page, sent } = await openView("games/eights");
  const draw = page.getByRole("button", { name: "Draw" });
  await draw.dblclick();
  await draw.press("Enter");
  expect(sent).toEqual([{ type: "draw" }]);
  await page.setViewportSize({ width: 568, height: 210 });
  for (const part of [...(await page.locator(".south button").all()), draw, page.getByRole("status")]) {
    const { y, height } = await part.boundingBox();
    expect([y >= 0, y + height <= 210]).toEqual([true, true]);
  }
});

test("in kickoff on a tall screen, dragging up drives along the turned pitch, and letting go stops", async () => {
  const { page, sent } = await openView("games/kickoff");
  await page.mouse.move(200, 400);
  await page.mouse.down();
  await page.mouse.move(200, 300);
  await expect.poll(() => sent.at(-1)).toEqual({ type: "drive", x: 1, y: 0, boost: false });
  await page.mouse.up();
  await expect.poll(() => Math.abs(sent.at(-1).x)).toBe(0);
});
