import { defineGame, field } from "tickreel";

const ODD = [0, -0, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 5e-324];

/* Every type of field, both still and moving, shared and not, and enough noise that some of it is left uncompressed. */
export default defineGame({
  name: "everything",
  tickRate: 60,
  globals: { round: field.int(), zero: field.number(-0) },
  entities: {
    dust: { pos: field.vec3(), vel: field.vec3(), on: field.boolean(), slow: field.number() },
    ghost: { seen: field.boolean(), age: field.int(), word: field.string() },
    spark: {
      pos: field.vec3(),
      odd: field.number(),
      count: field.int(),
      big: field.bigint(),
      on: field.boolean(),
    },
    sign: {
      text: field.string(),
      data: field.json(),
      steamId: field.bigint(76561198000000001n),
      slow: field.number(),
    },
  },
  inputs: { aim: { at: field.vec2() }, say: { line: field.string(), loud: field.boolean() } },
  setup(world) {
    for (let n = 0; n < 100; n++) world.spawn("dust", {}, { owner: n % 3 ? null : "ann" });
    for (let n = 0; n < 3; n++) world.spawn("sign");
  },
  systems: {
    churn(world) {
      const { tick, random } = world;
      const any = () => ({ x: Math.sqrt(random()), y: 1 / random(), z: -Math.sqrt(random()) });
      world.globals.round = Math.floor(tick / 100);
      for (const dust of world.all("dust")) {
        Object.assign(dust, { pos: any(), vel: any(), on: (tick + dust.id) % 90 < 7 });
        dust.slow = ODD[Math.floor(tick / 200 + dust.id) % ODD.length];
      }
      if (tick % 7 === 0) world.spawn("spark");
      for (const spark of world.all("spark")) {
        const count = Math.floor((random() - 0.5) * 2 ** 32);
        Object.assign(spark, { pos: any(), odd: ODD[tick % ODD.length], count, big: BigInt(count) ** 2n });
        spark.on = random() < 0.5;
        if (random() < 0.03) world.despawn(spark);
      }
      for (const sign of world.all("sign")) {
        sign.text = ["", "é😀", `tick ${tick}`][sign.id % 3];
        if (tick % 50 === 0) sign.data = { tick, tags: ["a", null] };
      }
      if (tick % 100 === 0) world.log("century", { tick }, tick % 200 ? { entity: 1 } : {});
    },
  },
  bot: (_world, _player, random) => [
    random() < 0.5
      ? { type: "aim", at: { x: -0, y: random() } }
      : { type: "say", line: "ü", loud: random() < 0.5 },
  ],
});
