import type { Vec2 } from "tickreel";
import { attackOf, PITCH } from "./pitch.ts";

const RUN_UP = 3;

function towards(from: Vec2, to: Vec2): Vec2 {
  const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  return { x: (to.x - from.x) / distance, y: (to.y - from.y) / distance };
}

function within(value: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, value));
}

/** How a bot drives: round the ball until it is behind it, then through it at the goal. */
export function chooseDrive(
  car: { pos: Vec2; team: number },
  ball: Vec2,
  random: () => number,
): Vec2 & { boost: boolean } {
  const shot = towards(ball, { x: attackOf(car.team) * (PITCH.halfLength + 1), y: 0 });
  const approach = towards(car.pos, ball);
  const alignment = approach.x * shot.x + approach.y * shot.y;
  const behind = alignment > 0.55 ? 1 : RUN_UP;
  // From the wrong side, the straight way there would score an own goal.
  const swerve = alignment < 0 ? Math.sign(approach.x * shot.y - approach.y * shot.x || 1) * 2.5 : 0;
  const target = {
    x: within(ball.x - shot.x * behind - shot.y * swerve + random() - 0.5, PITCH.halfLength - 0.5),
    y: within(ball.y - shot.y * behind + shot.x * swerve + random() - 0.5, PITCH.halfWidth - 0.5),
  };
  const { x, y } = towards(car.pos, target);
  // Short numbers keep a recording small.
  return { x: Math.round(x * 100) / 100, y: Math.round(y * 100) / 100, boost: alignment > 0.9 };
}
