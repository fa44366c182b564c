import type { Vec2 } from "tickreel";

export function distance(a: Vec2, b: Vec2 = { x: 0, y: 0 }): number {
  return Math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

export function direction(from: Vec2, to: Vec2): Vec2 {
  const length = distance(from, to);
  return length === 0 ? { x: 1, y: 0 } : { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

export function onCircle(angle: number, radius: number): Vec2 {
  return { x: Math.cos(angle) * radius, y: Math.sin(angle) * radius };
}

export function nudge(vector: Vec2, along: Vec2, amount: number): void {
  vector.x += along.x * amount;
  vector.y += along.y * amount;
}
