// The view imports these too. It cannot import them from game.ts, whose code never reaches a player.

export const RING_RADIUS = 10;
export const WINNING_SCORE = 5;

export function radiusOf(mass: number): number {
  return 0.85 * Math.sqrt(mass);
}
