import { describe, expect, test } from "vitest";
import { field } from "../../../room/engine/index.ts";
import { readSegments, streamOf } from "../../../room/recording/stream.ts";
import { checkInvariants } from "../../../room/replay/check.ts";
import { extract } from "../../../room/replay/extract.ts";
import { Playback } from "../../../room/replay/playback.ts";
import { rerunInMemory } from "../../../room/replay/rerun.ts";
import { retryFailure } from "../../../room/replay/retry-failure.ts";
import { verify } from "../../../room/replay/verify.ts";
import { input, plainSandbox } from "../../support/engine.ts";
import { at, recorded, walkers, withUnreadable } from "./games.ts";

const hit = (tick, damage) => input(tick, "a", { type: "hit", damage });
const code = (changes) => plainSandbox(walkers(changes), "other");
const { walker, coin } = walkers().entities;
const { hp, ...hpless } = walker;

async function all(stream, part) {
  const items = [];
  for await (const segment of readSegments(stream)) items.push(...segment[part]);
  return items;
}

async function walkerAt(stream, sandbox, tick) {
  const playback = new Playback(stream, sandbox);
  await playback.seek(tick);
  return (await playback.simulation.snapshot()).entities[1];
}

async function cut(session, fromTick, toTick) {
  const segments = [];
  for await (const segment of (await extract(session.stream, session.sandbox, { fromTick, toTick })).segments)
    segments.push(segment);
  return { ...session, stream: streamOf("walkers", segments) };
}

describe("a rerun", async () => {
  const session = await recorded(walkers(), { cues: [hit(20, 3), input(30, "a", { type: "wave" })] });

  test("is the other code's own run, through keyframes, and verifies", async () => {
    const other = code({ tunables: { speed: 2 } });
    const { stream, warnings } = await rerunInMemory({ ...session, other });
    expect(await walkerAt(stream, other, 250)).toMatchObject({ x: 500, hp: 7 });
    expect([(await verify({ stream, sandbox: other })).ok, warnings]).toEqual([true, []]);
  });

  test("keeps what the room logged, and says which inputs it did not play", async () => {
    const report = {
      tick: 60,
      kind: "report",
      severity: "warning",
      by: "room",
      source: "room",
      entity: null,
      facts: "{}",
    };
    const segments = session.segments.map((segment, seq) =>
      seq === 1 ? { ...segment, log: [report] } : segment,
    );
    const other = code({
      inputs: { hit: walkers().inputs.hit },
      systems: { stop: at(90, (_, world) => world.end()) },
    });
    const { stream, warnings } = await rerunInMemory({
      ...session,
      stream: streamOf("walkers", segments),
      other,
    });
    expect((await all(stream, "log")).map(({ kind }) => kind)).toEqual(["join", "report", "end"]);
    expect(warnings).toEqual([
      expect.stringContaining("before tick 91"),
      expect.stringContaining("apply 1 recorded"),
    ]);
  });

  test("stops at a gap, and says so", async () => {
    const { warnings } = await rerunInMemory({
      ...session,
      stream: withUnreadable(session.stream, 3),
      other: code(),
    });
    expect(warnings).toEqual([expect.stringContaining("only ticks 0 to 150")]);
  });

  test("tries a recorded fault of the bot on the other code", async () => {
    const bot = (world) => (world.tick === 40 ? JSON.parse("{") : []);
    const faulted = await recorded(walkers({ bot }), { bots: ["a"] });
    const failuresOn = async (other) => all((await rerunInMemory({ ...faulted, other })).stream, "failures");
    expect(await failuresOn(code({ bot }))).toMatchObject([{ tick: 41, system: "bot" }]);
    expect(await failuresOn(code({ bot: () => [] }))).toEqual([]);
  });

  test("from the middle of a session never resets a renamed field, and names a dropped one", async () => {
    const middle = await cut(session, 120, 200);
    const renamed = (options) =>
      code({ entities: { walker: { ...hpless, health: field.int(10, options) }, coin } });
    const refusal = { code: "schema-mismatch", message: expect.stringContaining('{ was: "hp" }') };
    await expect(rerunInMemory({ ...middle, other: renamed() })).rejects.toMatchObject(refusal);
    await expect(checkInvariants(middle.stream, renamed())).rejects.toMatchObject(refusal);
    await expect(verify({ ...middle, other: renamed() })).rejects.toMatchObject(refusal);

    const other = renamed({ was: "hp" });
    expect(await walkerAt((await rerunInMemory({ ...middle, other })).stream, other, 200)).toMatchObject({
      health: 7,
    });
    expect((await verify({ ...middle, other })).ok).toBe(true);
    const { warnings } = await checkInvariants(middle.stream, code({ entities: { walker: hpless, coin } }));
    expect(warnings).toEqual(["This code has no place for the recorded walker.hp, dropped at tick 120."]);
  });
});

describe("a replay on other code names", async () => {
  const session = await recorded(walkers(), { cues: [hit(20, 6)] });

  test("another tick rate", async () => {
    const other = code({ tickRate: 5 });
    const warnings = [expect.stringContaining("tickRate changed from 10 to 5")];
    expect(await rerunInMemory({ ...session, other })).toMatchObject({ warnings });
    expect(await checkInvariants(session.stream, other)).toMatchObject({ warnings });
  });

  test("the inputs that it has lost, when play differs", async () => {
    const { message } = await verify({ ...session, other: code({ inputs: { hit: { harm: field.int() } } }) });
    expect(message).toContain("no longer takes inputs with hit.damage, wave.");
  });

  test("an invariant that the first keyframe may already break", async () => {
    const other = code({ invariants: { whole: (world) => world.all("walker")[0]?.hp < 10 && "hurt" } });
    const { warnings } = await checkInvariants((await cut(session, 120, 200)).stream, other);
    expect(warnings).toEqual([expect.stringContaining("If the state at tick 120 already breaks it")]);
    expect((await checkInvariants(session.stream, other)).warnings).toEqual([]);
  });
});

describe("a failure's example on another build", async () => {
  const invariants = { alive: (world) => world.all("walker").some(({ hp }) => hp < 0) && "overkill" };
  const session = await recorded(walkers({ invariants }), { cues: [hit(20, 6), hit(250, 6)] });
  const [failure] = await all(session.stream, "failures");
  const fixed = (world, _player, { damage }) => {
    for (const walker of world.all("walker")) walker.hp = Math.max(0, walker.hp - damage);
  };
  const wider = { walker: { ...walker, hat: field.int() }, coin };

  test.each([
    ["the same rules", { invariants, entities: wider }, { result: "fails", failure: { tick: 250 } }],
    ["a fix", { invariants, entities: wider, onInput: fixed }, { result: "passes" }],
    ["rules that play otherwise long before", { invariants, onInput() {} }, { result: "diverged", tick: 20 }],
    [
      "a new fault",
      { invariants, systems: { trip: at(245, () => JSON.parse("{")) } },
      { result: "diverged", tick: 245 },
    ],
    ["no such invariant", {}, { result: "invariant-removed" }],
    ["another tick rate", { invariants, onInput: fixed, tickRate: 5 }, { result: "unplayable" }],
  ])("with %s", async (_name, changes, expected) => {
    expect(await retryFailure({ ...session, failure, other: code(changes) })).toMatchObject(expected);
  });

  test("still fails when the system of its fault is renamed, and an early one needs the same tick rate", async () => {
    const trip = at(30, () => JSON.parse("{"));
    const tripped = await recorded(walkers({ systems: { trip } }));
    const [fault] = await all(tripped.stream, "failures");
    const retry = (changes) => retryFailure({ ...tripped, failure: fault, other: code(changes) });
    expect(await retry({ systems: { stumble: trip } })).toMatchObject({ result: "fails" });
    expect(await retry({ tickRate: 5 })).toMatchObject({ result: "unplayable" });
    expect(await retry({})).toEqual({ result: "passes" });
  });

  test("that a reload began in the broken state proves nothing, while an extract's first tick counts", async () => {
    const before = await recorded(walkers(), { cues: [hit(20, 6), hit(100, 6)] });
    const retryFrom = async (fromTick, header, onInput) => {
      const segments = [];
      for await (const segment of readSegments((await cut(before, fromTick, 200)).stream))
        segments.push({ ...segment, header: { ...segment.header, ...header } });
      const example = { stream: streamOf("walkers", segments), sandbox: session.sandbox };
      const other = code({ invariants, ...(onInput && { onInput }) });
      return retryFailure({ ...example, failure: { ...failure, tick: fromTick + 1 }, other });
    };
    expect(await retryFrom(150, { continues: "before" }, fixed)).toMatchObject({
      result: "unplayable",
      message: expect.stringContaining("begins in the broken state"),
    });
    expect(await retryFrom(99, {})).toMatchObject({ result: "fails" });
  });
});
