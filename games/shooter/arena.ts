import type { Vec2 } from "tickreel";

/* The map and its geometry, shared by the game and its view. A tile is one unit wide, and y points down. */

export const WALL = "#";
export const CRATE = "x";
export const FLOOR = ".";
export const SOLDIER_RADIUS = 0.38;
export const FULL_HEALTH = 100;
/** The ticks between two shots of each weapon. */
export const RELOAD_TICKS = { gun: 5, rail: 54 };

/** Soldiers start at an "s", and medkits lie at a "+". */
export const MAP = [
  "#########################",
  "#s......#.......#......s#",
  "#.......x...+...x.......#",
  "#..##...............##..#",
  "#..#x....##xxx##....x#..#",
  "#.......................#",
  "#.....x....#.#....x.....#",
  "#s....#...........#....s#",
  "#.....x....#.#....x.....#",
  "#.......................#",
  "#..#x....##xxx##....x#..#",
  "#..##...............##..#",
  "#.......x...+...x.......#",
  "#s......#.......#......s#",
  "#########################",
];

export type Tiles = readonly string[];

export function tileAt(tiles: Tiles, x: number, y: number): string {
  return tiles[Math.floor(y)]?.[Math.floor(x)] ?? WALL;
}

export function isSolid(tiles: Tiles, x: number, y: number): boolean {
  const tile = tileAt(tiles, x, y);
  return tile === WALL || tile === CRATE;
}

/** The centres of the map's tiles of one sort. */
export function placesOf(tile: string): Vec2[] {
  return MAP.flatMap((row, y) =>
    [...row].flatMap((each, x) => (each === tile ? { x: x + 0.5, y: y + 0.5 } : [])),
  );
}

export function distance(a: Vec2, b: Vec2): number {
  return Math.hypot(b.x - a.x, b.y - a.y);
}

export function angleTo(from: Vec2, to: Vec2): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

export function along(from: Vec2, angle: number, length: number): Vec2 {
  return { x: from.x + Math.cos(angle) * length, y: from.y + Math.sin(angle) * length };
}

/** How far a ray goes before it enters a solid tile. */
export function rayToWall(tiles: Tiles, from: Vec2, angle: number): number {
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  let [x, y] = [Math.floor(from.x), Math.floor(from.y)];
  let length = 0;
  while (!isSolid(tiles, x, y)) {
    const toColumn = dx === 0 ? Infinity : (x + (dx > 0 ? 1 : 0) - from.x) / dx;
    const toRow = dy === 0 ? Infinity : (y + (dy > 0 ? 1 : 0) - from.y) / dy;
    length = Math.min(toColumn, toRow);
    if (toColumn < toRow) x += Math.sign(dx);
    else y += Math.sign(dy);
  }
  return length;
}

/** How far a ray goes before it enters a soldier at `centre`, or Infinity. */
export function rayToSoldier(centre: Vec2, from: Vec2, angle: number): number {
  const [x, y] = [centre.x - from.x, centre.y - from.y];
  const ahead = x * Math.cos(angle) + y * Math.sin(angle);
  const aside = y * Math.cos(angle) - x * Math.sin(angle);
  if (ahead < 0 || Math.abs(aside) > SOLDIER_RADIUS) return Infinity;
  return Math.max(0, ahead - Math.sqrt(SOLDIER_RADIUS ** 2 - aside ** 2));
}

/** Where a soldier stands after a step of under its radius. It slides along walls and round corners. */
export function walk(tiles: Tiles, from: Vec2, step: Vec2): Vec2 {
  let to = { x: from.x + step.x, y: from.y + step.y };
  // Sides come before corners, or the seam between two tiles of a flat wall would catch it.
  for (const [dx, dy] of AROUND) {
    const [x, y] = [Math.floor(from.x) + dx, Math.floor(from.y) + dy];
    if (!isSolid(tiles, x, y)) continue;
    const nearest = { x: Math.max(x, Math.min(x + 1, to.x)), y: Math.max(y, Math.min(y + 1, to.y)) };
    const gap = distance(nearest, to);
    if (gap >= SOLDIER_RADIUS || gap === 0) continue;
    const push = SOLDIER_RADIUS / gap;
    to = { x: nearest.x + (to.x - nearest.x) * push, y: nearest.y + (to.y - nearest.y) * push };
  }
  return to;
}

export const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
] as const;
const AROUND = [...SIDES, [1, 1], [-1, 1], [1, -1], [-1, -1]] as const;
