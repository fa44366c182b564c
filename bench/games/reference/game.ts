import { defineGame, type Field, field } from "tickreel";

/* A wide, sparse table: 172 entities of 20 kinds with 22 fields each. A third of them move five doubles. */

const ENTITIES = 172;

const KINDS = Array.from({ length: 20 }, (_, index) => {
  const def = `kind${index}`;
  const names = (prefix: string, length: number): string[] =>
    Array.from({ length }, (_, n) => `${def}_${prefix}${n}`);
  const [x, y, vx, vy, speed] = [`${def}_x`, `${def}_y`, `${def}_vx`, `${def}_vy`, `${def}_speed`];
  const doubles = [x, y, vx, vy, speed, ...names("number", 11)];
  const fields: Record<string, Field> = Object.fromEntries([
    ...doubles.map((name) => [name, field.number()]),
    ...names("int", 3).map((name, n) => [name, field.int(100 * n)]),
    ...names("flag", 2).map((name, n) => [name, field.boolean(n === 0)]),
    [`${def}_label`, field.string(`a ${def}`)],
  ]);
  return { def, fields, doubles, x, y, vx, vy, speed };
});

export default defineGame({
  name: "reference",
  tickRate: 60,
  entities: Object.fromEntries(KINDS.map(({ def, fields }) => [def, fields])),
  setup(world) {
    for (let spawned = 0; spawned < ENTITIES; spawned += KINDS.length) {
      for (const { def, doubles } of KINDS.slice(0, ENTITIES - spawned)) {
        world.spawn(def, Object.fromEntries(doubles.map((name) => [name, 100 * world.random() - 50])));
      }
    }
  },
  systems: {
    orbit(world) {
      const { dt } = world;
      for (const { def, x, y, vx, vy, speed } of KINDS) {
        for (const entity of world.all(def)) {
          if (entity.id % 3 !== 0) continue;
          const dx = Number(entity[vx]) - Number(entity[x]) * dt;
          const dy = Number(entity[vy]) - Number(entity[y]) * dt;
          entity[vx] = dx;
          entity[vy] = dy;
          entity[x] = Number(entity[x]) + dx * dt;
          entity[y] = Number(entity[y]) + dy * dt;
          entity[speed] = Math.sqrt(dx * dx + dy * dy);
        }
      }
    },
  },
});
