import type { Vec2 } from "tickreel";

/* Sizes in metres, shared by the game and its view. The centre spot is (0, 0), and team 0 attacks towards +x. */

export const PITCH = { halfLength: 18, halfWidth: 10.5, corner: 3.5, halfGoal: 3.6, goalDepth: 2.6 };
export const CAR = { halfLength: 1.1, halfWidth: 0.7 };
export const BALL_RADIUS = 0.85;
export const TEAM_NAMES = ["Blue", "Orange"];

const { halfLength, halfWidth, corner, halfGoal, goalDepth } = PITCH;

const QUARTER: Vec2[] = [
  { x: halfLength + goalDepth, y: halfGoal },
  { x: halfLength, y: halfGoal },
  { x: halfLength, y: halfWidth - corner },
  { x: halfLength - corner, y: halfWidth },
];
const HALF = [...QUARTER, ...QUARTER.map(({ x, y }) => ({ x: -x, y })).reverse()];

/** The corners of the wall, goals included, in order of increasing angle. */
export const OUTLINE: Vec2[] = [...HALF, ...HALF.map(({ x, y }) => ({ x: -x, y: -y }))];

/** The sign of x at the goal that a team attacks. */
export function attackOf(team: number): number {
  return team === 0 ? 1 : -1;
}
