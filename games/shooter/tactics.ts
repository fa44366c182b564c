import type { EntityOf, Vec2, WorldOf } from "tickreel";
import { along, angleTo, distance, FULL_HEALTH, isSolid, rayToWall, SIDES, type Tiles } from "./arena.ts";
import type game from "./game.ts";

type Soldier = EntityOf<typeof game, "soldier">;

/** The game's inputs, spelled out, since what its `bot` returns cannot depend on its own type. */
export type Input = { type: "move"; x: number; y: number } | { type: "aim" | "fire" | "rail"; angle: number };

/** Short numbers keep a recording small. */
const short = (value: number): number => Math.round(value * 100) / 100;

/** The centre of the next tile on a shortest way, found by flooding the map from the goal. */
function nextStep(tiles: Tiles, from: Vec2, goal: Vec2): Vec2 {
  const centreOf = ({ x, y }: Vec2): Vec2 => ({ x: Math.floor(x) + 0.5, y: Math.floor(y) + 0.5 });
  const start = centreOf(from);
  const flood = [centreOf(goal)];
  const reached = new Set<string>();
  for (const tile of flood) {
    for (const [dx, dy] of SIDES) {
      const [x, y] = [tile.x + dx, tile.y + dy];
      if (x === start.x && y === start.y) return tile;
      if (isSolid(tiles, x, y) || reached.has(`${x},${y}`)) continue;
      reached.add(`${x},${y}`);
      flood.push({ x, y });
    }
  }
  return goal;
}

/** How a bot plays: it hunts the nearest foe, circles one in sight, and runs for a medkit when it is hurt. */
export function chooseInputs(world: WorldOf<typeof game>, me: Soldier, random: () => number): Input[] {
  const tiles = [...world.globals.tiles];
  const byDistance = (a: { pos: Vec2 }, b: { pos: Vec2 }): number =>
    distance(a.pos, me.pos) - distance(b.pos, me.pos);
  const foes = world
    .all("soldier")
    .filter(({ id, health }) => id !== me.id && health > 0)
    .sort(byDistance);
  const target = foes.find(
    ({ pos }) => distance(me.pos, pos) < Math.min(11, rayToWall(tiles, me.pos, angleTo(me.pos, pos))),
  );
  const [medkit] = me.health <= FULL_HEALTH / 2 ? world.all("medkit").sort(byDistance) : [];
  const goal = medkit ?? foes[0];
  if (me.health === 0 || !goal) return [];

  // It changes the way that it circles about once a second.
  const side = (Math.floor(world.tick / 36) + me.id) % 2 === 0 ? 1 : -1;
  const heading =
    target && !medkit
      ? angleTo(me.pos, target.pos) + side * (distance(me.pos, target.pos) > 5 ? 0.9 : 1.8)
      : angleTo(me.pos, nextStep(tiles, me.pos, goal.pos));
  const { x, y } = along({ x: 0, y: 0 }, heading, 0.8);
  const move: Input = { type: "move", x: short(x), y: short(y) };
  if (!target) return [move, { type: "aim", angle: short(heading) }];
  // It aims badly and hesitates, so that it can be beaten.
  const angle = short(angleTo(me.pos, target.pos) + (random() - 0.5) * 0.3);
  const nerve = random();
  return [move, { type: nerve < 0.08 ? "rail" : nerve < 0.65 ? "fire" : "aim", angle }];
}
