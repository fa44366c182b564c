import { defineGame, type EntityOf, field, type Vec2, type WorldOf } from "tickreel";
import {
  along,
  CRATE,
  distance,
  FLOOR,
  FULL_HEALTH,
  MAP,
  placesOf,
  RELOAD_TICKS,
  rayToSoldier,
  rayToWall,
  tileAt,
  walk,
} from "./arena.ts";
import { chooseInputs, type Input } from "./tactics.ts";

type World = WorldOf<typeof game>;
type Soldier = EntityOf<typeof game, "soldier">;

const TICK_RATE = 30;
/** Stand-ins, which are soldiers with no owner, make up this number, so that one player alone has a fight. */
const FEWEST_SOLDIERS = 4;
const STAND_IN_NAMES = ["Rust", "Bolt", "Flint", "Cog"];
const THINK_TICKS = TICK_RATE / 5;
const RESPAWN_TICKS = 2 * TICK_RATE;
const RESULT_TICKS = 4 * TICK_RATE;
const MEDKIT_TICKS = 10 * TICK_RATE;

const angle = field.number(0, { min: -7, max: 7 });

const game = defineGame({
  name: "shooter",
  tickRate: TICK_RATE,
  maxPlayers: 8,
  // Clients run these systems and onInput ahead of the room, so that code is public.
  predict: ["move", "fly"],
  // The rail hits where its shooter saw the target.
  rewind: { soldier: ["pos"] },
  entities: {
    soldier: {
      name: field.string(),
      color: field.int(),
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      steer: field.vec2(),
      facing: field.number(0, { smooth: "angle" }),
      health: field.int(0, { min: 0, max: FULL_HEALTH }),
      kills: field.int(),
      gunAt: field.int(0, { visible: "owner" }),
      railAt: field.int(0, { visible: "owner" }),
      respawnAt: field.int(0, { visible: "owner" }),
    },
    bullet: {
      pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
      heading: field.number(),
      shooter: field.int(),
    },
    medkit: { pos: field.vec2() },
  },
  globals: {
    /** The map by rows, less the crates that were shot. */
    tiles: field.json<string[]>([]),
    /** Set between two rounds. */
    winner: field.int(),
    nextRoundAt: field.int(),
  },
  tunables: { speed: 5, bulletSpeed: 16, bulletDamage: 20, railDamage: 60, killsToWin: 7 },
  inputs: {
    move: { x: field.number(0, { min: -1, max: 1 }), y: field.number(0, { min: -1, max: 1 }) },
    aim: { angle },
    fire: { angle },
    rail: { angle },
  },

  setup(world) {
    fillRanks(world);
    beginRound(world);
  },
  onJoin(world, player, { name }) {
    const standIn = world.owned("soldier", null).at(-1);
    if (standIn) world.despawn(standIn);
    enlist(world, player, name);
  },
  onLeave(world, player) {
    for (const soldier of world.owned("soldier", player)) world.despawn(soldier);
    fillRanks(world);
  },
  onInput(world, player, input) {
    for (const me of world.owned("soldier", player)) obey(world, me, input);
  },

  systems: {
    standIns(world) {
      for (const me of world.owned("soldier", null))
        for (const input of think(world, me, world.random)) obey(world, me, input);
    },

    move(world) {
      const stride = Math.min(0.3, world.tunables.speed * world.dt);
      for (const soldier of world.all("soldier")) {
        const { pos, steer, health } = soldier;
        if (health === 0 || (steer.x === 0 && steer.y === 0)) continue;
        soldier.pos = walk(world.globals.tiles, pos, { x: steer.x * stride, y: steer.y * stride });
      }
    },

    fly(world) {
      const stride = world.tunables.bulletSpeed * world.dt;
      for (const bullet of world.all("bullet")) {
        const shot = trace(world, world.all("soldier"), bullet.shooter, bullet.pos, bullet.heading);
        if (shot.length > stride) {
          bullet.pos = along(bullet.pos, bullet.heading, stride);
          continue;
        }
        world.onServer(() => strike(world, shot, world.tunables.bulletDamage));
        world.despawn(bullet);
      }
    },

    medkits(world) {
      if (world.tick % MEDKIT_TICKS === 1) {
        for (const pos of placesOf("+"))
          if (world.all("medkit").every((kit) => distance(kit.pos, pos) > 0)) world.spawn("medkit", { pos });
      }
      for (const medkit of world.all("medkit")) {
        const patient = world
          .all("soldier")
          .find(({ pos, health }) => health > 0 && health < FULL_HEALTH && distance(pos, medkit.pos) < 0.7);
        if (!patient) continue;
        patient.health = FULL_HEALTH;
        world.log("heal", {}, { entity: patient, broadcast: true });
        world.despawn(medkit);
      }
    },

    referee(world) {
      const { globals } = world;
      const soldiers = world.all("soldier");
      for (const soldier of soldiers)
        if (soldier.health === 0 && world.tick >= soldier.respawnAt) respawn(world, soldier);
      if (globals.winner !== 0) {
        if (world.tick >= globals.nextRoundAt) beginRound(world);
        return;
      }
      const winner = soldiers.find(({ kills }) => kills >= world.tunables.killsToWin);
      if (!winner) return;
      globals.winner = winner.id;
      globals.nextRoundAt = world.tick + RESULT_TICKS;
      world.log("win", { name: winner.name }, { entity: winner });
      world.endPhase("round");
    },
  },

  invariants: {
    outOfTheWalls(world) {
      const stuck = world.all("soldier").find(({ pos }) => rayToWall(world.globals.tiles, pos, 0) === 0);
      return stuck && `${stuck.name} is inside a wall, at (${stuck.pos.x}, ${stuck.pos.y})`;
    },
  },

  bot: (world, player, random): Input[] =>
    world.owned("soldier", player).flatMap((me) => think(world, me, random)),
});

export default game;

/** Where a shot ends, and on whom. */
interface Shot {
  shooter: number;
  length: number;
  /** Just inside what it hit. */
  end: Vec2;
  target: number | undefined;
}

function trace(
  world: World,
  soldiers: Readonly<Soldier>[],
  shooter: number,
  from: Vec2,
  heading: number,
): Shot {
  let length = rayToWall(world.globals.tiles, from, heading);
  let target: number | undefined;
  for (const { id, pos, health } of soldiers) {
    const reach = id === shooter || health === 0 ? Infinity : rayToSoldier(pos, from, heading);
    if (reach < length) [length, target] = [reach, id];
  }
  return { shooter, length, end: along(from, heading, length + 0.01), target };
}

function obey(world: World, me: Soldier, input: Input): void {
  if (input.type === "move") {
    const length = Math.max(1, Math.hypot(input.x, input.y));
    me.steer = { x: input.x / length, y: input.y / length };
    return;
  }
  me.facing = input.angle;
  if (me.health === 0 || world.globals.winner !== 0) return;
  if (input.type === "fire" && world.tick >= me.gunAt) {
    me.gunAt = world.tick + RELOAD_TICKS.gun;
    world.spawn("bullet", { pos: me.pos, heading: input.angle, shooter: me.id }, { owner: me.owner });
  } else if (input.type === "rail" && world.tick >= me.railAt) {
    me.railAt = world.tick + RELOAD_TICKS.rail;
    const seen = me.owner === null ? world : world.seenBy(me.owner);
    const shot = trace(world, seen.all("soldier"), me.id, me.pos, input.angle);
    world.log("rail", { from: me.pos, to: shot.end }, { entity: me, broadcast: true, severity: "debug" });
    world.onServer(() => strike(world, shot, world.tunables.railDamage));
  }
}

/** Only the room does damage, so that no client shows a kill and then takes it back. */
function strike(world: World, shot: Shot, damage: number): void {
  const { tiles, winner } = world.globals;
  const [x, y] = [Math.floor(shot.end.x), Math.floor(shot.end.y)];
  if (shot.target === undefined && tileAt(tiles, x, y) === CRATE) {
    tiles[y] = [...(tiles[y] ?? "")].map((tile, column) => (column === x ? FLOOR : tile)).join("");
    world.log("smash", { x: x + 0.5, y: y + 0.5 }, { broadcast: true, severity: "debug" });
  }
  const [target, shooter] = [world.get(shot.target ?? 0), world.get(shot.shooter)];
  if (target?.def !== "soldier" || target.health === 0 || winner !== 0) return;
  target.health = Math.max(0, Math.min(FULL_HEALTH, Math.round(target.health - damage)));
  const facts = { by: shot.shooter, x: target.pos.x, y: target.pos.y };
  world.log(target.health > 0 ? "hit" : "kill", facts, { entity: target, broadcast: true });
  if (target.health > 0) return;
  target.respawnAt = world.tick + RESPAWN_TICKS;
  if (shooter?.def === "soldier") shooter.kills += 1;
}

function think(world: World, me: Soldier, random: () => number): Input[] {
  return (world.tick + me.id) % THINK_TICKS === 0 ? chooseInputs(world, me, random) : [];
}

/** Starts a soldier as far from the living as it can. */
function respawn(world: World, soldier: Soldier): void {
  const living = world.all("soldier").filter(({ health }) => health > 0);
  const starts = placesOf("s").map((pos) => ({
    pos,
    room: Math.min(99, ...living.map((other) => distance(other.pos, pos))) + world.random(),
  }));
  soldier.pos = starts.reduce((best, start) => (start.room > best.room ? start : best)).pos;
  soldier.health = FULL_HEALTH;
}

function enlist(world: World, owner: string | null, name?: string): void {
  const soldiers = world.all("soldier");
  let color = 0;
  while (soldiers.some((other) => other.color === color)) color++;
  respawn(
    world,
    world.spawn("soldier", { name: name ?? `${STAND_IN_NAMES[color]} (bot)`, color }, { owner }),
  );
}

function fillRanks(world: World): void {
  while (world.all("soldier").length < FEWEST_SOLDIERS) enlist(world, null);
}

function beginRound(world: World): void {
  world.globals.tiles = MAP;
  world.globals.winner = 0;
  for (const bullet of world.all("bullet")) world.despawn(bullet);
  for (const soldier of world.all("soldier")) Object.assign(soldier, { health: 0, kills: 0 });
  for (const soldier of world.all("soldier")) respawn(world, soldier);
  world.beginPhase("round");
}
