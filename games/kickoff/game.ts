import { defineGame, type EntityOf, field, type WorldOf } from "tickreel";
import { chooseDrive } from "./driver.ts";
import {
  addBall,
  addCar,
  drive,
  physics,
  place,
  syncBodies,
  TICK_RATE,
  touches,
  turnBetween,
} from "./physics.ts";
import { attackOf, BALL_RADIUS, PITCH } from "./pitch.ts";

type World = WorldOf<typeof game>;
type Car = EntityOf<typeof game, "car">;

/** Bots and stand-ins think five times a second. */
const THINK_TICKS = TICK_RATE / 5;
const STAGE_SECONDS = { countdown: 2, play: 0, goal: 2.5, result: 5 };

const game = defineGame({
  name: "kickoff",
  tickRate: TICK_RATE,
  // A seek replays from a keyframe, and physics at 60 Hz is slow to replay.
  keyframeSeconds: 10,
  maxPlayers: 6,
  // Clients run these systems and onInput ahead of the room, so that code is public.
  predict: ["engines", "physics"],
  entities: {
    car: {
      team: field.int(0, { min: 0, max: 1 }),
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      angle: field.number(0, { smooth: true }),
      vel: field.vec2(),
      goals: field.int(),
      boosting: field.boolean(),
      fuel: field.number(1, { min: 0, max: 1 }),
      aim: field.vec2(),
      wantsBoost: field.boolean(),
      body: field.number(0, { visible: "none" }),
    },
    ball: {
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      angle: field.number(0, { smooth: true }),
      vel: field.vec2(),
      spin: field.number(),
      lastTouch: field.int(),
      body: field.number(0, { visible: "none" }),
    },
  },
  globals: { stage: field.string("result"), stageEnds: field.int(), blue: field.int(), orange: field.int() },
  tunables: { acceleration: 22, boost: 42, goalsToWin: 3 },
  inputs: {
    drive: {
      x: field.number(0, { min: -1, max: 1 }),
      y: field.number(0, { min: -1, max: 1 }),
      boost: field.boolean(),
    },
  },
  resources: {
    physics: {
      ...physics,
      sync: (bodies, world) => syncBodies(bodies, [...world.all("car"), ...world.all("ball")]),
    },
  },

  setup(world) {
    world.spawn("ball", { body: addBall(world.resources.physics) });
  },
  onJoin(world, player) {
    const players = world.all("car").filter(({ owner }) => owner !== null);
    const blues = players.filter(({ team }) => team === 0).length;
    spawnCar(world, blues * 2 > players.length ? 1 : 0, player);
    evenTeams(world);
  },
  onLeave(world, player) {
    for (const car of world.all("car")) if (car.owner === player) removeCar(world, car);
    evenTeams(world);
  },
  onInput(world, player, { x, y, boost }) {
    for (const car of world.all("car"))
      if (car.owner === player) Object.assign(car, { aim: { x, y }, wantsBoost: boost });
  },

  systems: {
    stages(world) {
      const { globals } = world;
      if (globals.stage === "play" || world.tick < globals.stageEnds) return;
      if (globals.stage === "countdown") return enter(world, "play");
      if (globals.stage === "result") {
        globals.blue = globals.orange = 0;
        world.beginPhase("match");
      } else if (Math.max(globals.blue, globals.orange) >= world.tunables.goalsToWin) {
        world.log("won", { blue: globals.blue, orange: globals.orange });
        world.endPhase("match");
        return enter(world, "result");
      }
      lineUp(world);
    },
    standIns(world) {
      const [ball] = world.all("ball");
      if (!ball || world.tick % THINK_TICKS !== 0) return;
      for (const car of world.all("car").filter(({ owner }) => owner === null)) {
        const { x, y } = chooseDrive(car, ball.pos, world.random);
        car.aim = { x: x * 0.85, y: y * 0.85 };
      }
    },
    engines(world) {
      // Clients do not run `stages`, so they tell from the clock that the countdown is over.
      if (world.globals.stage === "countdown" && world.tick < world.globals.stageEnds) return;
      for (const car of world.all("car")) {
        // An empty tank must fill a little first, or the boost would flicker.
        car.boosting = car.wantsBoost && car.fuel > (car.boosting ? 0 : 0.25);
        car.fuel = Math.max(0, Math.min(1, car.fuel + (car.boosting ? -0.8 : 0.25) * world.dt));
        const coasting = car.boosting && car.aim.x === 0 && car.aim.y === 0;
        const aim = coasting ? { x: Math.cos(car.angle), y: Math.sin(car.angle) } : car.aim;
        const { boost, acceleration } = world.tunables;
        drive(world.resources.physics.getRigidBody(car.body), aim, car.boosting ? boost : acceleration);
      }
    },
    physics(world) {
      world.resources.physics.step();
      for (const thing of [...world.all("car"), ...world.all("ball")]) {
        const body = world.resources.physics.getRigidBody(thing.body);
        thing.pos = body.translation();
        thing.vel = body.linvel();
        if (thing.def === "ball") thing.spin = body.angvel();
        // Rapier's angle wraps round, which a view would draw as a whole spin.
        thing.angle += turnBetween(thing.angle, body.rotation());
      }
    },
    referee(world) {
      const [ball] = world.all("ball");
      if (!ball || world.globals.stage !== "play") return;
      const { physics } = world.resources;
      const cars = world.all("car");
      for (const car of cars) {
        if (touches(physics.getRigidBody(car.body), physics.getRigidBody(ball.body))) ball.lastTouch = car.id;
      }
      if (Math.abs(ball.pos.x) < PITCH.halfLength + BALL_RADIUS) return;
      const team = ball.pos.x > 0 ? 0 : 1;
      const scorer = cars.find((car) => car.id === ball.lastTouch && car.team === team);
      if (scorer) scorer.goals += 1;
      world.globals[team === 0 ? "blue" : "orange"] += 1;
      world.log("goal", { team, by: scorer?.owner ?? null }, { entity: scorer ?? ball, broadcast: true });
      world.endPhase("point");
      enter(world, "goal");
    },
  },

  invariants: {
    insideTheWalls(world) {
      const escaped = [...world.all("car"), ...world.all("ball")].find(
        ({ pos }) =>
          !(Math.abs(pos.x) < PITCH.halfLength + PITCH.goalDepth && Math.abs(pos.y) < PITCH.halfWidth),
      );
      return escaped && `${escaped.def} ${escaped.id} is at (${escaped.pos.x}, ${escaped.pos.y})`;
    },
  },

  bot(world, player, random) {
    const car = world.all("car").find(({ owner }) => owner === player);
    const [ball] = world.all("ball");
    if (!car || !ball || world.tick % THINK_TICKS !== 0) return [];
    return [{ type: "drive", ...chooseDrive(car, ball.pos, random) }];
  },
});

export default game;

function enter(world: World, stage: keyof typeof STAGE_SECONDS): void {
  world.globals.stage = stage;
  world.globals.stageEnds = world.tick + STAGE_SECONDS[stage] * TICK_RATE;
}

function park(world: World, car: Car): void {
  const rank = world.all("car").filter(({ team, id }) => team === car.team && id < car.id).length;
  const side = rank % 2 === 0 ? 1 : -1;
  const position = { x: -attackOf(car.team) * (9 + rank * 2.5), y: side * (1 + world.random() * 5) };
  place(world.resources.physics.getRigidBody(car.body), position, Math.atan2(-position.y, -position.x));
}

function lineUp(world: World): void {
  for (const ball of world.all("ball"))
    place(world.resources.physics.getRigidBody(ball.body), { x: 0, y: 0 }, 0);
  for (const car of world.all("car")) {
    Object.assign(car, { fuel: 1, boosting: false });
    park(world, car);
  }
  world.beginPhase("point");
  enter(world, "countdown");
}

function spawnCar(world: World, team: number, owner: string | null): void {
  park(world, world.spawn("car", { team, body: addCar(world.resources.physics) }, { owner }));
}

function removeCar(world: World, car: Car): void {
  const { physics } = world.resources;
  physics.removeRigidBody(physics.getRigidBody(car.body));
  world.despawn(car);
}

/** Stand-ins, which are cars with no owner, make up the numbers, so that one player alone has a match. */
function evenTeams(world: World): void {
  const teams = [0, 1].map((team) => world.all("car").filter((car) => car.team === team));
  const size = Math.max(...teams.map((cars) => cars.filter(({ owner }) => owner !== null).length));
  for (const [team, cars] of teams.entries()) {
    const standIns = cars.filter(({ owner }) => owner === null);
    for (const car of standIns.slice(0, Math.max(0, cars.length - size))) removeCar(world, car);
    for (let count = cars.length; count < size; count++) spawnCar(world, team, null);
  }
}
