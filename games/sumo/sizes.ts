// The view imports these too. A view cannot import values from game.ts.

export const RING_RADIUS = 10;
export const WINNING_SCORE = 5;

export function radiusOf(mass: number): number {
  return 0.85 * Math.sqrt(mass);
}
