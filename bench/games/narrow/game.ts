import { defineGame, field } from "tickreel";

/* A narrow, dense table: 100 entities whose 8 doubles all change on every tick. */

export default defineGame({
  name: "narrow",
  tickRate: 60,
  entities: {
    body: {
      x: field.number(),
      y: field.number(),
      z: field.number(),
      vx: field.number(),
      vy: field.number(),
      vz: field.number(),
      speed: field.number(),
      travelled: field.number(),
    },
  },
  setup(world) {
    const any = (): number => 100 * world.random() - 50;
    for (let n = 0; n < 100; n++) {
      world.spawn("body", { x: any(), y: any(), z: any(), vx: any(), vy: any(), vz: any() });
    }
  },
  systems: {
    pull(world) {
      const { dt } = world;
      for (const body of world.all("body")) {
        body.vx -= body.x * dt;
        body.vy -= body.y * dt;
        body.vz -= body.z * dt;
      }
    },
    move(world) {
      const { dt } = world;
      for (const body of world.all("body")) {
        body.x += body.vx * dt;
        body.y += body.vy * dt;
        body.z += body.vz * dt;
        body.speed = Math.sqrt(body.vx * body.vx + body.vy * body.vy + body.vz * body.vz);
        body.travelled += body.speed * dt;
      }
    },
  },
});
