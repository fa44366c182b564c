import { defineGame, field } from "tickreel";

/* A world whose size follows its players: each brings 100 entities, of which half move. */

export default defineGame({
  name: "crowd",
  tickRate: 30,
  maxPlayers: 100,
  entities: { body: { x: field.number(), speed: field.number() } },
  onJoin(world) {
    for (let n = 0; n < 100; n++) world.spawn("body", { speed: n % 2 ? world.random() : 0 });
  },
  systems: {
    move(world) {
      for (const body of world.all("body")) body.x += body.speed * world.dt;
    },
  },
  bot: () => [],
});
