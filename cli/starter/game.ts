import { defineGame, field } from "tickreel";
import { SIZE } from "./arena.ts";

const COINS = 3;
const REACH = 1;

const anywhere = (): number => 1 + Math.random() * (SIZE - 2);
const inside = (value: number): number => Math.min(SIZE, Math.max(0, value));
const distance = (a: { x: number; y: number }, b: { x: number; y: number }): number =>
  Math.hypot(a.x - b.x, a.y - b.y);

// All state lives in the fields declared here. That is what makes a session replay exactly.
export default defineGame({
  name: "starter",
  tickRate: 30,
  // Each player's browser runs these systems and onInput ahead of the server, so a key shows at once.
  // That code, and what it uses, is public. The rest stays on the server.
  predict: ["move"],
  entities: {
    runner: {
      name: field.string(),
      x: field.number(0, { smooth: true }),
      y: field.number(0, { smooth: true }),
      dx: field.number(),
      dy: field.number(),
      score: field.int(),
    },
    coin: { x: field.number(), y: field.number() },
  },
  globals: { round: field.int(1), lastWinner: field.string() },
  tunables: { speed: 7, coinsToWin: 10 },
  inputs: {
    steer: { dx: field.number(0, { min: -1, max: 1 }), dy: field.number(0, { min: -1, max: 1 }) },
  },

  setup(world) {
    for (let i = 0; i < COINS; i++) world.spawn("coin", { x: anywhere(), y: anywhere() });
    world.beginPhase("round");
  },

  onJoin(world, player, { name }) {
    world.spawn("runner", { name, x: anywhere(), y: anywhere() }, { owner: player });
  },

  onLeave(world, player) {
    for (const runner of world.owned("runner", player)) world.despawn(runner);
  },

  onInput(world, player, { dx, dy }) {
    const [runner] = world.owned("runner", player);
    if (!runner) return;
    // A diagonal is no faster than a straight line.
    const length = Math.max(1, Math.hypot(dx, dy));
    runner.dx = dx / length;
    runner.dy = dy / length;
  },

  systems: {
    move(world) {
      const stride = world.tunables.speed * world.dt;
      for (const runner of world.all("runner")) {
        runner.x = inside(runner.x + runner.dx * stride);
        runner.y = inside(runner.y + runner.dy * stride);
      }
    },

    collect(world) {
      for (const coin of world.all("coin")) {
        const runner = world.all("runner").find((near) => distance(near, coin) < REACH);
        if (!runner) continue;
        runner.score += 1;
        world.log("collected", { score: runner.score }, { entity: runner });
        world.despawn(coin);
        world.spawn("coin", { x: anywhere(), y: anywhere() });
      }
    },

    finishRound(world) {
      const winner = world.all("runner").find(({ score }) => score >= world.tunables.coinsToWin);
      if (!winner) return;
      world.log("won", { round: world.globals.round }, { entity: winner });
      world.endPhase("round");
      for (const runner of world.all("runner")) runner.score = 0;
      world.globals.lastWinner = winner.name;
      world.globals.round += 1;
      world.beginPhase("round");
    },
  },

  invariants: {
    inArena(world) {
      const stray = world.all("runner").find(({ x, y }) => !(x >= 0 && x <= SIZE && y >= 0 && y <= SIZE));
      return stray && `${stray.name} is outside the arena, at ${stray.x}, ${stray.y}`;
    },
  },

  bot(world, player, random) {
    const [me] = world.owned("runner", player);
    // It looks up only now and then, so that it can be beaten.
    if (!me || random() > 0.15) return [];
    const [coin] = world.all("coin").sort((a, b) => distance(me, a) - distance(me, b));
    if (!coin) return [];
    const heading = Math.atan2(coin.y - me.y, coin.x - me.x);
    return [{ type: "steer", dx: Math.cos(heading), dy: Math.sin(heading) }];
  },
});
