import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileSink, httpSink, memorySink, openReplay, simulate, TickreelError } from "tickreel/testing";
import { describe, expect, test } from "vitest";
import { openRecording } from "../../room/recording/file.ts";
import { fixtureGame, scratchFolder } from "../support/cli.ts";
import { copyGame } from "../support/game-copy.ts";
import { folderWith } from "../support/game-folder.ts";
import { startTestPlatform } from "../support/platform.ts";

const hopper = fixtureGame("hopper");
const market = fixtureGame("market");

test("joins, inputs, tunes and leaves take effect in the next tick", async () => {
  const sim = await simulate(hopper);
  sim.join("a", { name: "Ann" });
  sim.tune("maxSpeed", 30);
  sim.input("a", { type: "move", dx: -1 });
  expect(sim.world.all("hopper")).toEqual([]);
  sim.step(60);
  expect({ ...sim.world.all("hopper")[0] }).toMatchObject({ name: "Ann", owner: "a", x: -60 });
  sim.leave("a");
  sim.step();
  expect([sim.tick, sim.world.players, sim.log.at(-1).kind]).toEqual([61, [], "leave"]);
});

test("mistakes throw where they are made", async () => {
  const sim = await simulate(hopper);
  sim.join("a");
  expect(() => sim.input("b", { type: "jump" })).toThrow("has not joined");
  expect(() => sim.input("a", { type: "move", dx: 5 })).toThrow(TickreelError);
  expect(() => sim.join("a")).toThrow("already joined");
  expect(() => sim.tune("speed", 1)).toThrow("the game has maxSpeed");
  expect(() => sim.step(1.5)).toThrow("whole number");
  expect(() => sim.world.spawn("coin")).toThrow("cannot spawn");
  await expect(sim.save("why")).rejects.toThrow("pass a sink");
});

test("save sends the last seconds, with the reason, and they replay to the same world", async () => {
  const path = join(scratchFolder(), "last.tickreel");
  const sim = await simulate(hopper, { seed: 3, keepSeconds: 4, sink: fileSink(path) });
  sim.join("a", { bot: true });
  sim.step(10_007);
  await sim.save("looks wrong");
  const replay = await openReplay(path, hopper);
  expect(replay.firstTick).toBeGreaterThanOrEqual(10_007 - 5 * 30);
  expect(replay.firstTick).toBeLessThanOrEqual(10_007 - 4 * 30);
  replay.seek(10_007);
  expect(replay).toMatchObject({ checksum: sim.checksum, divergences: [], complete: true });
});

test("a broken invariant is saved unasked, up to its tick", async () => {
  const sink = memorySink();
  const sim = await simulate(market, { keepSeconds: 2, sink });
  sim.join("a");
  sim.step(500);
  expect(sink.sessions).toEqual([]);
  for (const type of ["order", "feast", "collect"]) sim.input("a", { type });
  sim.step(500);
  await sim.flush();
  expect(sink.sessions).toHaveLength(1);
  expect((await openRecording(sink.recording())).manifest.reason).toContain("trader 1 has -4 gold");
  const replay = await openReplay(sink.recording(), market);
  replay.seek(replay.lastTick);
  expect(replay.failures).toEqual(sim.failures);
  expect(replay.lastTick).toBe(501);
});

test("a fault that comes every tick is saved once a window, and only the latest are kept", async () => {
  const sink = memorySink();
  const sim = await simulate(copyGame("hopper", ["hopper.jumps += 1", 'throw new Error("trip")']), {
    keepSeconds: 20,
    sink,
  });
  sim.join("a");
  for (let tick = 0; tick < 1500; tick++) {
    sim.input("a", { type: "jump" });
    sim.step();
  }
  expect([sink.sessions.length, sim.failures.length, sim.failures.at(-1).tick]).toEqual([3, 1000, 1500]);
});

test("save rejects when the sink refuses", async () => {
  const sink = { write: () => Promise.reject(new TickreelError("unauthorized", "wrong token")) };
  await expect((await simulate(hopper, { sink })).save("now")).rejects.toThrow("wrong token");
});

test("a save through httpSink is a flagged, watchable session", async () => {
  const platform = await startTestPlatform();
  const sim = await simulate(hopper, { keepSeconds: 2, sink: httpSink(platform) });
  sim.step(300);
  const { session } = await sim.save("looks wrong");
  expect(await (await platform.fetch(`/sessions/${session}`)).json()).toMatchObject({
    watchable: true,
    complete: true,
    endTick: 300,
    flags: [{ kind: "save", message: "looks wrong" }],
  });
});

test("saves that overlap all reach a slow sink", async () => {
  const kept = memorySink();
  const sim = await simulate(hopper, {
    sink: { write: async (delivery) => kept.write(await setTimeout(5, delivery)) },
  });
  sim.step(200);
  await Promise.all([sim.flush(), sim.save("one"), sim.save("two")]);
  expect(kept.sessions).toHaveLength(2);
});

describe("a game with options, saved data and a timer", () => {
  const folder = folderWith({
    "game.ts": `import { defineGame, field } from "tickreel";
export default defineGame({
  name: "league", tickRate: 10, keyframeSeconds: 1, entities: {}, globals: { notes: field.string() },
  options: { prize: field.int(1), noteBytes: field.int() }, saved: { wins: field.int() },
  onJoin: (world) => world.wakeIn(86400),
  onWake(world) {
    world.save("ann", { add: { wins: world.options.prize } });
    world.globals.notes = "x".repeat(world.options.noteBytes);
  },
});`,
  });

  test("takes them from the test, and sleeps a day in one tick", async () => {
    const sim = await simulate(folder, { options: { prize: 10 }, saved: { ann: { wins: 2 } } });
    sim.join("ann");
    sim.step(5);
    expect(sim.world.saved("ann")).toEqual({ wins: 2 });
    sim.sleep(86_400);
    sim.step();
    expect([sim.tick, sim.world.saved("ann")]).toEqual([6, { wins: 12 }]);
    await expect(simulate(folder, { options: { prise: 1 } })).rejects.toThrow('options has no field "prise"');
  });

  test("meets the fault of a world too large to store, with no sink", async () => {
    const sim = await simulate(folder, { options: { noteBytes: 15e6 } });
    sim.join("ann");
    sim.sleep(86_400);
    sim.step(30);
    expect(sim.failures).toMatchObject([
      { tick: 11, message: expect.stringContaining("the field globals.notes") },
    ]);
  });
});
