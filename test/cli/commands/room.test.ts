import { beforeAll, expect, test } from "vitest";
import { startTestPlatform, type TestPlatform } from "../../support/platform.ts";
import { connectPlayer } from "../../support/player.ts";

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startTestPlatform();
  await platform.publish("hopper");
});

test("room steers the only live room, and asks which when there are two", async () => {
  expect(await platform.cli(["room"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no room is live"),
  });

  const ann = await connectPlayer(platform.url, "hopper", "first", { name: "\u001b[2Jann" });
  const { tick } = (await platform.cli(["room", "pause", "--json"])).json;
  expect((await platform.cli(["room", "step", "--json"])).json).toMatchObject({
    tick: tick + 1,
    paused: true,
  });
  await platform.cli(["room", "speed", "2"]);
  await platform.cli(["room", "tune", "maxSpeed", "-2.5"]);
  const shown = await platform.cli(["room", "resume"]);
  expect(shown.stdout).toContain("running at 2×");
  expect(shown.stdout).not.toContain("\u001b");
  ann.input({ type: "move", dx: 1 });
  await ann.until(({ own }) => own?.speed === -2.5);

  await connectPlayer(platform.url, "hopper", "second");
  expect((await platform.cli(["room", "pause"])).stderr).toContain("--game hopper --room second");
  const named = await platform.cli(["room", "autoplay", ann.id, "on", "--room", "first", "--json"]);
  expect(named.json.autoplay[ann.id].on).toBe(true);
});

test.each([["speed 3"], ["tune maxSpeed"], ["autoplay p1 maybe"], ["pause now"], ["dance"]])(
  "room %s is wrong usage",
  async (words) => {
    expect((await platform.cli(["room", ...words.split(" ")])).code).toBe(2);
  },
);
