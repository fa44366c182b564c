import { defineGame, field, type WorldOf } from "tickreel";
import { direction, distance, nudge, onCircle } from "./geometry.ts";
import { RING_RADIUS, radiusOf, WINNING_SCORE } from "./sizes.ts";

const TICK_RATE = 30;
const SMALLEST_RING = 2.5;
const MAX_MASS = 2.5;
const DASH_REST_TICKS = 1.5 * TICK_RATE;
const READY_TICKS = 2 * TICK_RATE;
const RESULT_TICKS = 2 * TICK_RATE;
const RICE_EVERY_TICKS = 4 * TICK_RATE;

const game = defineGame({
  name: "sumo",
  tickRate: TICK_RATE,
  maxPlayers: 8,
  // Clients run these systems and onInput ahead of the room, so that code is public.
  predict: ["move", "collide"],
  entities: {
    wrestler: {
      name: field.string(),
      color: field.int(),
      score: field.int(),
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      // Visible to all, so that each client can tell where a rival is heading.
      vel: field.vec2(),
      steer: field.vec2(),
      facing: field.number(),
      mass: field.number(1, { smooth: true }),
      dashAt: field.int(),
      out: field.boolean(),
    },
    rice: { pos: field.vec2() },
  },
  globals: {
    round: field.int(),
    /** "ready", "fight" or "result". */
    stage: field.string("result"),
    nextStageAt: field.int(),
    ring: field.number(RING_RADIUS, { smooth: true }),
    banner: field.string(),
  },
  tunables: { push: 22, dashSpeed: 11, drag: 2.2, bounce: 1.1, shrinkSpeed: 0.22 },
  inputs: {
    steer: { x: field.number(0, { min: -1, max: 1 }), y: field.number(0, { min: -1, max: 1 }) },
    dash: {},
  },

  onJoin(world, player, { name }) {
    const wrestlers = world.all("wrestler");
    let color = 0;
    while (wrestlers.some((other) => other.color === color)) color++;
    world.spawn("wrestler", { name, color, out: true }, { owner: player });
    // A newcomer sits out a real bout, but ends another's practice at once.
    if (wrestlers.length < 2 || world.globals.stage === "ready") beginRound(world);
  },

  onLeave(world, player) {
    for (const wrestler of world.all("wrestler")) if (wrestler.owner === player) world.despawn(wrestler);
  },

  onInput(world, player, input) {
    const me = world.all("wrestler").find(({ owner }) => owner === player);
    if (!me) return;
    if (input.type === "steer") {
      const length = Math.max(1, Math.hypot(input.x, input.y));
      me.steer = { x: input.x / length, y: input.y / length };
      if (input.x !== 0 || input.y !== 0) me.facing = Math.atan2(input.y, input.x);
    } else if (stageOf(world) === "fight" && !me.out && world.tick >= me.dashAt) {
      me.vel.x += Math.cos(me.facing) * world.tunables.dashSpeed;
      me.vel.y += Math.sin(me.facing) * world.tunables.dashSpeed;
      me.dashAt = world.tick + DASH_REST_TICKS;
      world.log("dash", {}, { entity: me, broadcast: true, severity: "debug" });
    }
  },

  systems: {
    move(world) {
      if (stageOf(world) === "ready") return;
      const { push, drag } = world.tunables;
      for (const { pos, vel, steer, out } of world.all("wrestler")) {
        if (out) continue;
        vel.x += (steer.x * push - vel.x * drag) * world.dt;
        vel.y += (steer.y * push - vel.y * drag) * world.dt;
        pos.x += vel.x * world.dt;
        pos.y += vel.y * world.dt;
      }
    },

    collide(world) {
      const standing = world.all("wrestler").filter(({ out }) => !out);
      for (const [index, a] of standing.entries()) {
        for (const b of standing.slice(index + 1)) {
          const overlap = radiusOf(a.mass) + radiusOf(b.mass) - distance(a.pos, b.pos);
          if (overlap <= 0) continue;
          const normal = direction(a.pos, b.pos);
          const closing = Math.max(0, (a.vel.x - b.vel.x) * normal.x + (a.vel.y - b.vel.y) * normal.y);
          const impulse = closing * (1 + world.tunables.bounce);
          const share = b.mass / (a.mass + b.mass);
          nudge(a.pos, normal, -overlap * share);
          nudge(b.pos, normal, overlap * (1 - share));
          nudge(a.vel, normal, -impulse * share);
          nudge(b.vel, normal, impulse * (1 - share));
          if (closing > 3) world.log("hit", { other: b.id, speed: closing }, { entity: a, broadcast: true });
        }
      }
    },

    feed(world) {
      const { stage, ring } = world.globals;
      if (stage === "fight" && world.tick % RICE_EVERY_TICKS === 0 && world.all("rice").length < 2) {
        world.spawn("rice", { pos: onCircle(world.random() * 2 * Math.PI, ring * 0.65) });
      }
      for (const rice of world.all("rice")) {
        const eater = world
          .all("wrestler")
          .find(({ out, pos, mass }) => !out && distance(pos, rice.pos) < radiusOf(mass) + 0.3);
        if (eater) {
          eater.mass = Math.min(MAX_MASS, eater.mass + 0.5);
          world.log("eat", { mass: eater.mass }, { entity: eater, broadcast: true });
        }
        if (eater || distance(rice.pos) > ring) world.despawn(rice);
      }
    },

    ringOut(world) {
      const { globals } = world;
      if (globals.stage !== "fight") return;
      if (world.players.length > 1) {
        globals.ring = Math.max(SMALLEST_RING, globals.ring - world.tunables.shrinkSpeed * world.dt);
      }
      for (const wrestler of world.all("wrestler")) {
        if (wrestler.out || distance(wrestler.pos) <= globals.ring) continue;
        wrestler.out = true;
        world.log(
          "ring-out",
          { x: wrestler.pos.x, y: wrestler.pos.y },
          { entity: wrestler, broadcast: true },
        );
      }
    },

    referee(world) {
      const { globals } = world;
      const wrestlers = world.all("wrestler");
      const standing = wrestlers.filter(({ out }) => !out);
      if (globals.stage === "fight") {
        if (standing.length < Math.min(2, wrestlers.length)) endRound(world);
      } else if (world.tick >= globals.nextStageAt && wrestlers.length > 0) {
        if (globals.stage === "ready") globals.stage = "fight";
        else beginRound(world);
      }
    },
  },

  invariants: {
    onSolidGround(world) {
      const { stage, ring } = world.globals;
      // Written so that a position of NaN breaks it too.
      const stray = world.all("wrestler").find(({ out, pos }) => !out && !(distance(pos) <= ring));
      if (stage === "fight" && stray) return `${stray.name} is still standing outside the ring`;
    },
  },

  bot(world, player, random) {
    const standing = world.all("wrestler").filter(({ out }) => !out);
    const me = standing.find(({ owner }) => owner === player);
    // About as often as a person changes their mind.
    if (!me || random() > 0.2) return [];
    const [rival] = standing
      .filter((other) => other !== me)
      .sort((a, b) => distance(a.pos, me.pos) - distance(b.pos, me.pos));
    const soon = { x: me.pos.x + me.vel.x * 0.45, y: me.pos.y + me.vel.y * 0.45 };
    const inDanger = distance(soon) > world.globals.ring - 1.5;
    const snack = world
      .all("rice")
      .find(({ pos }) => !rival || distance(pos, me.pos) < distance(rival.pos, me.pos));
    const goal = inDanger ? undefined : (snack ?? rival);
    const aim = direction(soon, goal?.pos ?? { x: 0, y: 0 });
    const wobble = (value: number): number => Math.round((value * 0.85 + (random() - 0.5) * 0.3) * 100) / 100;
    const steer = { type: "steer", x: wobble(aim.x), y: wobble(aim.y) } as const;
    const strikes = rival && goal === rival && world.tick >= me.dashAt && distance(rival.pos, me.pos) < 3;
    return strikes ? [steer, { type: "dash" }] : [steer];
  },
});

export default game;

type World = WorldOf<typeof game>;

/** Clients do not run the referee, so they tell from the clock that a fight has begun. */
function stageOf({ globals, tick }: World): string {
  return globals.stage === "ready" && tick > globals.nextStageAt ? "fight" : globals.stage;
}

function beginRound(world: World): void {
  const wrestlers = world.all("wrestler");
  const newMatch = wrestlers.some(({ score }) => score >= WINNING_SCORE);
  const turn = world.random() * 2 * Math.PI;
  for (const [seat, wrestler] of wrestlers.entries()) {
    const angle = turn + (seat / wrestlers.length) * 2 * Math.PI;
    wrestler.pos = onCircle(angle, RING_RADIUS * 0.55);
    wrestler.vel = { x: 0, y: 0 };
    wrestler.facing = angle + Math.PI;
    wrestler.mass = 1;
    wrestler.out = false;
    if (newMatch) wrestler.score = 0;
  }
  for (const rice of world.all("rice")) world.despawn(rice);
  const { globals } = world;
  // A round that has not started yet is only laid out again.
  if (globals.stage !== "ready") {
    globals.round += 1;
    world.beginPhase("round");
  }
  globals.stage = "ready";
  globals.nextStageAt = world.tick + READY_TICKS;
  globals.ring = RING_RADIUS;
  globals.banner = `Round ${globals.round}`;
}

function endRound(world: World): void {
  const { globals } = world;
  const winner = world.all("wrestler").find(({ out }) => !out);
  globals.stage = "result";
  globals.nextStageAt = world.tick + RESULT_TICKS;
  globals.banner = "Nobody is left standing";
  if (winner) {
    winner.score += 1;
    globals.banner = `${winner.name} wins the ${winner.score >= WINNING_SCORE ? "match" : "round"}`;
    world.log("win", { score: winner.score }, { entity: winner });
  }
  world.endPhase("round");
}
