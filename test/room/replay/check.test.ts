import { expect, test } from "vitest";
import { field } from "../../../room/engine/index.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { checkInvariants } from "../../../room/replay/check.ts";
import { requireSameGame } from "../../../room/replay/other-code.ts";
import { input, plainSandbox } from "../../support/engine.ts";
import { at, recorded, walkers } from "./games.ts";

const invariants = { alive: (world) => world.all("walker").some(({ hp }) => hp <= 0) && "dead" };
const cues = [input(50, "a", { type: "hit", damage: 6 }), input(250, "a", { type: "hit", damage: 6 })];

test("a fix passes, since keyframes of the old code's state are not used", async () => {
  const { stream, sandbox } = await recorded(walkers({ invariants }), { cues });
  expect(await checkInvariants(stream, sandbox)).toMatchObject({
    ok: false,
    failures: [{ tick: 250, system: "alive" }],
  });
  const fixed = walkers({
    invariants,
    globals: { added: field.int() },
    systems: { heal: at(60, (walker) => (walker.hp = 10)) },
  });
  expect(await checkInvariants(stream, plainSandbox(fixed))).toMatchObject({
    ok: true,
    failures: [],
    warnings: [],
  });
});

test("a new invariant is tried on old inputs", async () => {
  const { stream } = await recorded(walkers(), { cues });
  expect((await checkInvariants(stream, plainSandbox(walkers({ invariants })))).failures).toMatchObject([
    { tick: 250 },
  ]);
});

test("says what was not put to the test", async () => {
  const { segments } = await recorded(walkers(), { cues });
  const other = walkers({ inputs: {}, systems: { stop: at(240, (_, world) => world.end()) } });
  const { ok, warnings } = await checkInvariants(
    streamOf("w", segments.toSpliced(2, 1)),
    plainSandbox(other),
  );
  expect(ok).toBe(true);
  expect(warnings.join("\n")).toMatch(/101 to 199.*before tick 241.*could not apply 1 /s);
});

const failAt = (tick) => (world) => {
  if (world.tick === tick) throw new Error("confused");
  return [];
};

test("a fault of the bot fails until the bot is mended, whatever else changes", async () => {
  const { stream, sandbox } = await recorded(walkers({ bot: failAt(70) }), { bots: ["a"] });
  const failures = [{ tick: 71, system: "bot", message: "confused" }];
  expect(await checkInvariants(stream, sandbox)).toMatchObject({ ok: false, failures });
  const unmended = plainSandbox(walkers({ bot: failAt(70), tunables: { speed: 2 } }), "other");
  expect(await checkInvariants(stream, unmended)).toMatchObject({ ok: false, failures });
  expect(await checkInvariants(stream, plainSandbox(walkers({ bot: () => [] }), "other"))).toMatchObject({
    ok: true,
    warnings: [expect.stringContaining("only at its own tick, 71")],
  });
});

test("so does a fault of a resource's save", async () => {
  const saving = (save) => walkers({ resources: { pot: { create: () => ({}), save, load: () => ({}) } } });
  const { stream } = await recorded(saving(() => 7));
  const resultOn = (save) => checkInvariants(stream, plainSandbox(saving(save), "other"));
  expect((await resultOn(() => 8)).failures).toMatchObject([{ tick: 1, system: "resources.pot.save" }]);
  expect((await resultOn(() => "8")).failures).toEqual([]);
});

test("another game altogether is refused, but a renamed one is not", () => {
  const describe = (changes) => plainSandbox(walkers(changes)).info.description;
  const check = (changes) => () => requireSameGame(describe(), describe(changes));
  expect(check({ name: "chess", inputs: { castle: {} } })).toThrow("chess takes none of its inputs");
  expect(check({ name: "walkers-2" })).not.toThrow();
  expect(check({ inputs: {} })).not.toThrow();
});
