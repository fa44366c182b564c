import { expect, test } from "vitest";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { verify } from "../../room/replay/verify.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { input, join, leave, recordSession } from "../support/engine.ts";

const build = await buildGame("games/kickoff");
const game = loadInNode(build);

test("bots score, and the session verifies from each of Rapier's snapshots while players come and go", async () => {
  const sandbox = localSandbox(game, build.info);
  const cues = [join(1, "a"), join(1, "b"), join(900, "c"), leave(2500, "c"), join(3700, "d")];
  const { stream, segments } = await recordSession(sandbox, { ticks: 6000, cues, bots: ["a", "b"] });
  expect(segments.filter(({ header }) => header.keyframe)).toHaveLength(10);
  expect(segments.flatMap(({ log }) => log).map(({ kind }) => kind)).toContain("goal");
  expect(segments.flatMap(({ failures }) => failures)).toEqual([]);
  expect(await verify({ stream, sandbox })).toMatchObject({ ok: true });
});

test("stand-ins keep the teams even", () => {
  const simulation = game.create(1);
  const cues = [join(1, "a"), join(2, "b"), join(3, "c"), leave(4, "a"), leave(5, "b"), leave(6, "c")];
  const lineUps = cues.map(({ tick }) => {
    simulation.run({ toTick: tick, cues });
    return simulation.world
      .all("car")
      .map(({ team, owner }) => `${team}${owner ?? "-"}`)
      .sort()
      .join(" ");
  });
  expect(lineUps).toEqual(["0a 1-", "0a 1b", "0a 0c 1- 1b", "0c 1b", "0c 1-", ""]);
});

test("a car waits for the countdown, then drives where it is aimed", () => {
  const simulation = game.create(1);
  const cues = [join(1, "a"), input(1, "a", { type: "drive", x: 0, y: -1, boost: false })];
  const yAt = (toTick) => simulation.run({ toTick, cues }) && simulation.world.all("car")[0].pos.y;
  const start = yAt(2);
  expect(yAt(100)).toBe(start);
  expect(yAt(180)).toBeLessThan(start - 3);
});
