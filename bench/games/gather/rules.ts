/* The whole game, over plain objects, so that Tickreel and Colyseus run the very same code. */

export const TICK_RATE = 30;
export const COINS = 12;

const SIZE = 20;

export interface Point {
  x: number;
  y: number;
}

export interface Runner extends Point {
  dx: number;
  dy: number;
  score: number;
}

export function anywhere(): Point {
  return { x: Math.random() * SIZE, y: Math.random() * SIZE };
}

export function step(runners: Iterable<Runner>, coins: Iterable<Point>): void {
  for (const runner of runners) {
    runner.x = (runner.x + (runner.dx * 6) / TICK_RATE + SIZE) % SIZE;
    runner.y = (runner.y + (runner.dy * 6) / TICK_RATE + SIZE) % SIZE;
    for (const coin of coins) {
      if (Math.abs(coin.x - runner.x) + Math.abs(coin.y - runner.y) > 1) continue;
      runner.score += 1;
      Object.assign(coin, anywhere());
    }
  }
}
