import { defineGame, field } from "../../../room/engine/index.ts";
import { join, plainSandbox, recordSession } from "../../support/engine.ts";

/** A walker for each player, moving one unit a tick. Keyframes come every 100 ticks, segments every 50. */
export function walkers(changes = {}) {
  const { systems, ...rest } = changes;
  return defineGame({
    name: "walkers",
    tickRate: 10,
    keyframeSeconds: 10,
    entities: {
      walker: {
        x: field.number(),
        hp: field.int(10),
        pos: field.vec2(),
        bag: field.json([]),
        big: field.bigint(),
      },
      coin: { x: field.number() },
    },
    globals: { round: field.int(1) },
    tunables: { speed: 1 },
    inputs: { hit: { damage: field.int(1) }, wave: {} },
    setup: (world) => void world.spawn("coin", { x: 5 }),
    onJoin: (world, player) => void world.spawn("walker", {}, { owner: player }),
    onInput(world, player, input) {
      if (input.type === "hit") world.all("walker").find(({ owner }) => owner === player).hp -= input.damage;
    },
    systems: {
      move(world) {
        for (const walker of world.all("walker")) walker.x += world.tunables.speed;
      },
      ...systems,
    },
    ...rest,
  });
}

/** Records 300 ticks in which player "a", entity 2, joins at tick 1. */
export async function recorded(game, { cues = [], ticks = 300, ...options } = {}) {
  const sandbox = plainSandbox(game);
  return { sandbox, ...(await recordSession(sandbox, { ticks, cues: [join(1, "a"), ...cues], ...options })) };
}

/** A system that does something to the first walker at one tick. */
export const at = (tick, change) => (world) => {
  if (world.tick === tick) change(world.all("walker")[0], world);
};

/** A stream in which one segment's bytes cannot be read. */
export function withUnreadable(stream, seq) {
  return { ...stream, segment: async (asked) => (asked === seq ? undefined : stream.segment(asked)) };
}
