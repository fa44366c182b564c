import { expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { Cloud } from "../../support/cloud/cloud.ts";
import { buildOf, publishTally } from "../../support/cloud/tally.ts";
import { player, restarter } from "./actors.ts";
import { Dice, injectFaults, seedsOr } from "./faults.ts";
import { HostedRoom } from "./hosted-room.ts";

const STORM_MS = 30_000;

const game = defineGame({
  name: "tally",
  tickRate: 2,
  keyframeSeconds: 10,
  reconnectSeconds: 5,
  entities: {},
  saved: { sum: field.int(), count: field.int(), best: field.int() },
  inputs: { add: { n: field.int() } },
  onInput(world, player, { n }) {
    world.save(player, { add: { sum: n, count: 1 }, max: { best: n } });
  },
  systems: {},
});
const build = await buildOf(game);

/** Ann plays in two rooms at once through a storm. Gives what is saved of her, and what her recorded inputs add up to. */
async function simulate(seed: number, plant = (_cloud) => {}) {
  const dice = new Dice(seed);
  const cloud = new Cloud(game);
  try {
    const api = await publishTally(cloud, build);
    // Most sessions are swept, which must lose no saved data.
    await api.call("PUT", "/games/tally/retention", { maxSessions: 1 });
    const { player: ann } = await api.call("POST", "/games/tally/players", { id: "ann" });
    plant(cloud);
    const recorded = new Map();
    const onStored = ({ header, cues }, send) => {
      if (cues) recorded.set(`${header.session}/${header.seq}`, cues);
      return send();
    };
    const rooms = ["east", "west"].map((name) => new HostedRoom(cloud, dice, name, onStored));
    const world = { cloud, dice, counts: { faults: 0, restarts: 0 }, until: Date.now() + STORM_MS };
    const calm = injectFaults(cloud, dice, world.counts);
    await cloud.time.run(Promise.all([...rooms.map((room) => player(world, room, ann)), restarter(world)]));
    calm();
    await cloud.passWithCron(20 * 60_000, 2);

    expect(rooms.map((room) => room.isForgotten)).toEqual([true, true]);
    expect(cloud.violations).toEqual([]);
    const added = [...recorded.values()].flat().flatMap(({ input }) => input?.n ?? []);
    const expected = {
      sum: added.reduce((sum, n) => sum + n, 0),
      count: added.length,
      best: Math.max(0, ...added),
    };
    return { saved: (await api.get(`/games/tally/players/${ann}`)).saved, expected };
  } finally {
    cloud.close();
  }
}

test.each(seedsOr("1-12"))(
  "through faults and restarts, a player in two rooms has each change saved exactly once (seed %i)",
  async (seed) => {
    const { saved, expected } = await simulate(seed);
    expect(saved).toEqual(expected);
  },
);

test.each([
  ["a batch that is sent again counts twice", [/from "save_cursors" where/, "$& false and"]],
  ["one room overwrites the other's change", [/is value ->> 2/, "is value ->> 2 or true"]],
])("it catches a planted bug: %s", async (_, [from, to]) => {
  const plant = (cloud) => {
    cloud.database.rewrite = (sql) => sql.replace(from, to);
  };
  let isWrong = false;
  for (let seed = 1; seed <= 100 && !isWrong; seed++) {
    const { saved, expected } = await simulate(seed, plant);
    isWrong = saved.count !== expected.count;
  }
  expect(isWrong).toBe(true);
});
