import { describe, expect, test } from "vitest";
import { defineGame, field, SPECTATOR } from "../../../room/engine/index.ts";
import { readOptions, seededOrigin } from "../../../room/engine/origin.ts";
import { applySave } from "../../../room/engine/saved-data.ts";
import { parseExact } from "../../../room/exact-json.ts";
import { input, join, leave, loadPlain, restoredCopy } from "../../support/engine.ts";

const load = (parts) =>
  loadPlain(
    defineGame({
      name: "game",
      tickRate: 10,
      entities: { card: { face: field.int(7, { visible: "owner" }) } },
      inputs: { go: {} },
      ...parts,
    }),
  );
const go = (tick, player) => input(tick, player, { type: "go" });
const framesOf = (simulation, ...players) =>
  simulation.visibleTo(players.map((player) => ({ player }))).map(parseExact);
const fail = () => {
  throw new Error("no");
};

describe("options", () => {
  const options = {
    map: field.string("yard"),
    laps: field.int(3, { max: 9 }),
    pin: field.int(0, { visible: "none" }),
  };

  test("last through a restore on code with other defaults, and reach clients as visible says", () => {
    const simulation = load({ options }).create(seededOrigin(1, { laps: 5, pin: 1234 }));
    const restored = restoredCopy(load({ options: { ...options, map: field.string("roof") } }), simulation);
    expect(restored.world.options).toEqual({ map: "yard", laps: 5, pin: 1234 });
    expect(framesOf(restored, "a")[0].options).toEqual({ map: "yard", laps: 5 });
  });

  test("cannot be written", () => {
    const setup = (world) => void Object.assign(world.options, { laps: 1 });
    expect(load({ options, setup }).create(1).snapshot()).toMatchObject({
      ended: "fault",
      options: { laps: 3 },
    });
  });

  test.each([
    [{ lap: 1 }, 'options has no field "lap"; it has map, laps, pin'],
    [{ laps: 10 }, "options.laps must be at most 9, but got 10"],
    [[], "options must be an object, but got an array"],
  ])("%j is refused", (sent, message) => {
    expect(() => readOptions({ options }, sent)).toThrow(message);
  });
});

describe("saved data", () => {
  const saved = {
    wins: field.int(0, { min: 0 }),
    best: field.number(0, { visible: "owner" }),
    note: field.string("", { visible: "none" }),
  };
  const saving = (changes, parts = {}) =>
    load({ saved, onInput: (world, player) => world.save(player, changes), ...parts });
  const ann = { ...join(1, "ann"), saved: { wins: 4, best: 9 } };

  test("changes at once, and leaves as operations, but not for a bot", () => {
    const changes = { add: { wins: 1 }, max: { best: 7 }, set: { note: "hi" } };
    const game = saving(changes);
    const simulation = game.create(1);
    const cues = [ann, { ...join(1, "bot"), bot: true }, go(2, "ann"), go(2, "bot"), go(3, "ann")];
    const { saves } = simulation.play({ toTick: 3, cues });
    expect(saves).toEqual([2, 3].map((tick) => ({ tick, player: "ann", ...changes })));
    const { world } = restoredCopy(game, simulation);
    expect(world.saved("ann")).toEqual({ wins: 6, best: 9, note: "hi" });
    expect(world.saved("bot")).toEqual({ wins: 1, best: 7, note: "hi" });
    expect(saves.reduce((values, save) => applySave(saved, values, save), {})).toEqual({
      wins: 2,
      best: 7,
      note: "hi",
    });
  });

  test("is not saved again by a world that was replayed and plays on", () => {
    const simulation = saving({ add: { wins: 1 } }).create(1);
    simulation.run({ toTick: 2, cues: [ann, go(2, "ann")] });
    expect(simulation.play({ toTick: 3, cues: [] }).saves).toEqual([]);
    expect(simulation.world.saved("ann").wins).toBe(5);
  });

  test("is in the checksum", () => {
    const [one, two] = [1, 2].map(
      (wins) =>
        saving({ add: { wins } })
          .create(1)
          .play({ toTick: 10, cues: [ann, go(2, "ann")] }).checksums,
    );
    expect(one).not.toEqual(two);
  });

  test("can still change for the last 32 who left", () => {
    const simulation = load({ saved, onInput: (world) => world.save("ann", { add: { wins: 1 } }) }).create(1);
    const visits = (tick, count) =>
      Array.from({ length: count }, (_, n) => [
        join(tick, `${tick}-${n}`),
        leave(tick, `${tick}-${n}`),
      ]).flat();
    const cues = [
      ann,
      join(1, "bo"),
      leave(1, "ann"),
      ...visits(2, 31),
      go(2, "bo"),
      ...visits(3, 1),
      go(3, "bo"),
    ];
    const { saves, failures } = simulation.play({ toTick: 3, cues });
    expect(saves).toMatchObject([{ tick: 2, player: "ann" }]);
    expect(failures).toMatchObject([
      { tick: 3, message: expect.stringContaining('no saved data for "ann"') },
    ]);
  });

  test.each([
    [{ add: { best: 1, wins: -5 } }, "saved.wins must be at least 0, but got -1"],
    [{ add: { wins: 2 ** 31 - 1 } }, "saved.wins must be a 32-bit integer"],
    [{ add: { best: Number.NaN } }, "add takes a finite number for saved.best"],
    [{ add: { note: "x" } }, "add is for numbers, but saved.note is a string"],
    [{ set: { win: 1 } }, 'saved has no field "win"'],
    [{ wins: 1 }, 'save has no operation "wins"'],
    [{ set: { note: "é".repeat(70_000) } }, "would be 137 KB, over the limit of 128 KB"],
  ])("a save that does not fit is a fault, and changes nothing (%#)", (changes, message) => {
    const simulation = saving(changes).create(1);
    const { failures, saves } = simulation.play({ toTick: 2, cues: [ann, go(2, "ann")] });
    expect(failures[0].message).toContain(message);
    expect([saves, simulation.world.saved("ann")]).toEqual([[], { wins: 4, best: 9, note: "" }]);
  });

  test("a stored value of another type is reset with a warning", () => {
    const { log } = saving({})
      .create(1)
      .play({ toTick: 1, cues: [{ ...ann, saved: { wins: "many" } }] });
    expect(log[0]).toMatchObject({
      kind: "value-reset",
      severity: "warning",
      facts: expect.stringContaining("saved.wins"),
    });
  });

  test("the store counts on from the default too, where a number that became an int holds a fraction", () => {
    expect(applySave(saved, { wins: 2.5, best: 2.5 }, { add: { wins: 1, best: 1 } })).toEqual({
      wins: 1,
      best: 3.5,
    });
  });

  test("reaches clients as visible says, and a hidden change sends nothing", () => {
    const simulation = saving({ set: { note: "secret" } }).create(1);
    simulation.play({ toTick: 1, cues: [ann] });
    const savedFor = () => framesOf(simulation, "ann", "bo", SPECTATOR).map((frame) => frame.saved);
    expect(savedFor()).toEqual([{ ann: { wins: 4, best: 9 } }, { ann: { wins: 4 } }, { ann: { wins: 4 } }]);
    simulation.play({ toTick: 2, cues: [go(2, "ann")] });
    expect(savedFor()).toEqual([undefined, undefined, undefined]);
  });
});

describe("wakeIn", () => {
  const timed = (onInput = (world) => world.log("input")) =>
    load({ setup: (world) => world.wakeIn(60), onInput, onWake: (world) => world.log("woke") });
  const told = ({ log }) => log.filter(({ by }) => by === "game").map(({ tick, kind }) => `${kind} ${tick}`);

  test("calls onWake once, when that many seconds of ticks have passed, from any keyframe", () => {
    const game = timed();
    const simulation = game.create(1);
    expect(simulation.play({ toTick: 7, cues: [] }).wakeIn).toBe(59.3);
    const outcome = restoredCopy(game, simulation).run({ toTick: 2000, cues: [] });
    expect([told(outcome), outcome.wakeIn]).toEqual([["woke 600"], null]);
  });

  test("counts the time asleep, and comes before the input that woke the room", () => {
    const simulation = timed().create(1);
    const sleep = (tick, seconds) => ({ tick, type: "wake", seconds });
    expect(simulation.play({ toTick: 10, cues: [join(1, "a"), sleep(5, 40)] }).wakeIn).toBe(19);
    expect(told(simulation.play({ toTick: 20, cues: [sleep(11, 19), go(11, "a")] }))).toEqual([
      "woke 11",
      "input 11",
    ]);
  });

  test.each([
    [0.3, ["woke 5"]],
    [null, []],
  ])("is replaced by wakeIn(%s)", (seconds, expected) => {
    const simulation = timed((world) => world.wakeIn(seconds)).create(1);
    expect(told(simulation.play({ toTick: 700, cues: [join(1, "a"), go(2, "a")] }))).toEqual(expected);
  });
});

describe("a spectator", () => {
  test("owns nothing, and hears broadcasts but no private message", () => {
    const simulation = load({
      spectators: 1,
      onJoin(world, player) {
        world.spawn("card", {}, { owner: SPECTATOR });
        world.log("owned", world.owned("card", SPECTATOR).length, { broadcast: true });
        world.log("whisper", {}, { to: [player, "cy", SPECTATOR], broadcast: true });
      },
    }).create(1);
    const viewers = ["ann", "bo", SPECTATOR].map((player) => ({ player, ack: 3 }));
    const [ann, bo, watcher] = simulation
      .play({ toTick: 1, cues: [join(1, "ann")], viewers })
      .frames.map(parseExact);
    expect(ann).toMatchObject({ ack: 3, events: [{ kind: "owned", facts: "0" }, { kind: "whisper" }] });
    expect(JSON.stringify(ann)).not.toContain("cy");
    expect([bo.events.length, watcher.events.length]).toEqual([1, 1]);
    expect(watcher.set[1]).toEqual({ id: 1, def: "card", owner: SPECTATOR });
  });

  test("for whom visible throws sees nothing, and costs the players nothing", () => {
    const simulation = load({
      spectators: 1,
      onJoin: (world, player) => void world.spawn("card", {}, { owner: player }),
      visible: (world, player) => world.owned("card", player)[0].face > 0,
    }).create(1);
    simulation.play({ toTick: 1, cues: [join(1, "ann")] });
    expect(framesOf(simulation, "ann", SPECTATOR).map(({ set }) => set.length)).toEqual([2, 1]);
    expect(simulation.play({ toTick: 9, cues: [] })).toMatchObject({
      ended: null,
      cues: [{ type: "fault", player: SPECTATOR, failure: { system: "visible", fatal: false } }],
    });
    expect(simulation.play({ toTick: 9, cues: [] })).toMatchObject({ tick: 9, failures: [] });
  });
});

test("in a live room a bot that throws is switched off, the others play on, and a replay agrees", () => {
  const game = load({ bot: (_world, player) => (player === "a" ? fail() : [{ type: "go" }]) });
  const simulation = game.create(1);
  const turn = {
    toTick: 5,
    cues: [join(1, "a"), join(1, "b")],
    bots: { players: ["a", "b"], disableOnFault: true },
  };
  const played = [simulation.play(turn), simulation.play(turn)];
  const cues = played.flatMap((outcome) => outcome.cues);
  expect(cues.slice(2).map(({ type, player }) => `${type} ${player}`)).toEqual([
    "fault a",
    ...Array(4).fill("input b"),
  ]);
  const expected = { tick: 5, ended: null, failures: [{ tick: 2, system: "bot", fatal: false }] };
  expect(game.create(1).run({ toTick: 5, cues })).toMatchObject(expected);
  expect(game.create(1).run({ toTick: 5, cues, retryFaults: { seed: 0 } })).toMatchObject(expected);
  const mended = load({ bot: () => [] });
  expect(mended.create(1).run({ toTick: 5, cues, retryFaults: { seed: 0 } }).failures).toEqual([]);
});

test.each([
  [{ spectators: -1 }, "spectators must be a whole number from 0, but got -1"],
  [{ sleep: true }, "sleep must be an object"],
  [{ sleep: { after: 2 } }, "sleep has no part called after"],
  [{ sleep: { keepDays: 400 } }, "sleep.keepDays must be above 0 and at most 365"],
  [{ idleSeconds: 0 }, "idleSeconds must be above 0, or false"],
  [{ saved: { wins: 0 } }, "saved.wins must be a field"],
  [{ rewind: { cards: [] } }, "rewind names the kind cards, but the game has card"],
  [{ rewind: { card: ["pos"] } }, 'rewind.card names "pos", but card has face'],
])("the declaration %j is refused", (parts, message) => {
  expect(() => load(parts)).toThrow(message);
});
