import { createCipheriv } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import type { LoadedGame } from "../../../room/abi/simulation.ts";
import { defineGame, field } from "../../../room/engine/index.ts";
import { randomOrigin, seededOrigin } from "../../../room/engine/origin.ts";
import { restoreRandom } from "../../../room/engine/random.ts";
import { join, loadPlain, restoredCopy } from "../../support/engine.ts";
import { buildProbe, folderWith } from "../../support/game-folder.ts";

const draws = (random, count) => Array.from({ length: count }, () => random.next());

test.each([0, 29, 2 ** 35 - 20])("from draw %i on, a key gives OpenSSL's ChaCha20 stream", (first) => {
  const { key } = seededOrigin(1);
  const counterAndNonce = Buffer.alloc(16);
  counterAndNonce.writeBigUInt64LE(BigInt(Math.floor(first / 8)));
  const cipher = createCipheriv("chacha20", Buffer.from(key, "hex"), counterAndNonce);
  const stream = cipher.update(Buffer.alloc(8 * 48)).subarray(8 * (first % 8));
  const expected = Array.from({ length: 40 }, (_, index) => {
    const low = BigInt(stream.readUInt32LE(8 * index + 4));
    return Number(((BigInt(stream.readUInt32LE(8 * index)) >> 11n) << 32n) | low) / 2 ** 53;
  });
  expect(draws(restoreRandom({ generator: "chacha20", key, draws: first }), 40)).toEqual(expected);
});

test("bots draw from the world's key, but none of the world's own numbers", () => {
  const game = defineGame({
    name: "dice",
    tickRate: 10,
    entities: {},
    inputs: { roll: { value: field.number() } },
    bot: (_world, _player, random) => [{ type: "roll", value: random() }],
  });
  const rolls = (origin) => {
    const turn = { toTick: 50, cues: [join(1, "a"), join(1, "b")], bots: { players: ["a", "b"] } };
    const { cues } = loadPlain(game).create(origin).play(turn);
    return cues.flatMap((cue) => (cue.type === "input" ? cue.input.value : []));
  };
  const origin = seededOrigin(1);
  const ofWorld = draws(restoreRandom({ generator: "chacha20", key: origin.key, draws: 0 }), 100);
  expect(rolls(origin)).toEqual(rolls(seededOrigin(1)));
  expect(new Set([...rolls(origin), ...rolls(seededOrigin(2)), ...ofWorld]).size).toBe(98 + 98 + 100);
});

describe("a game that draws a number and reads the clock as it loads", () => {
  let game: LoadedGame;
  beforeAll(async () => {
    const body =
      "world.globals.out = { ...LOADED, now: Date.now(), played: performance.now(), roll: Math.random() };";
    game = loadInNode(await buildProbe(body, "const LOADED = { deck: Math.random(), at: Date.now() };"));
  });
  const outAt = (simulation, toTick) => {
    simulation.run({ toTick, cues: [] });
    return simulation.snapshot().globals.out;
  };

  test("gets others in each room, and counts time from the room's start", () => {
    const [first, second] = [1, 2].map((day) => outAt(game.create(randomOrigin(day * 86_400_000)), 5));
    expect(first).toMatchObject({ at: 86_400_000, now: 86_400_500, played: 500 });
    expect(second.at).toBe(172_800_000);
    expect(first.deck).not.toBe(second.deck);
    expect(first.roll).not.toBe(second.roll);
  });

  test("gets the same after a restore", () => {
    const simulation = game.create(randomOrigin(Date.now()));
    outAt(simulation, 5);
    const restored = restoredCopy(game, restoredCopy(game, simulation));
    expect(outAt(restored, 9)).toEqual(outAt(simulation, 9));
  });

  test("loads independently of the key", () => {
    const origin = seededOrigin(1);
    const [plain, rekeyed, reloaded] = [{}, { key: "7".repeat(64) }, { loadSeed: "7".repeat(64) }].map(
      (change) => outAt(game.create({ ...origin, ...change }), 1),
    );
    expect([rekeyed.deck, reloaded.roll]).toEqual([plain.deck, plain.roll]);
    expect(rekeyed.roll).not.toBe(plain.roll);
    expect(reloaded.deck).not.toBe(plain.deck);
  });

  test("gets what release 0.1.0 gave, from that release's seed", () => {
    expect(outAt(game.create(7), 1)).toEqual({
      deck: 0.5131980408914387,
      roll: 0.5122398710809648,
      at: 0,
      now: 100,
      played: 100,
    });
  });
});

test.each(["Math.random() < 0.5 ? 1 : 0", "new Date().getFullYear()"])(
  "a default of %s is refused, by name",
  async (initial) => {
    const source = `import { defineGame, field } from "tickreel";
export default defineGame({ name: "coin", tickRate: 10, entities: { coin: { side: field.int(${initial}) } } });`;
    await expect(buildGame(folderWith({ "game.ts": source }))).rejects.toMatchObject({
      code: "invalid-game",
      message: expect.stringContaining("entities.coin.side.default differs each time the game loads"),
    });
  },
);
