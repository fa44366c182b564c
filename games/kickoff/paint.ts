import type { EntityOf, Vec2 } from "tickreel";
import type game from "./game.ts";
import { attackOf, BALL_RADIUS, CAR, OUTLINE, PITCH } from "./pitch.ts";

/* Each of these draws in metres. */

type Pen = CanvasRenderingContext2D;

export const TEAM_COLOURS = ["#4cb5ff", "#ff9a3d"];

export function disc(pen: Pen, { x, y }: Vec2, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function block(pen: Pen, colour: string, ...shape: Parameters<Pen["roundRect"]>): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(...shape);
  pen.fill();
}

export function paintPitch(pen: Pen): void {
  const { halfLength, halfWidth, halfGoal, goalDepth } = PITCH;
  const wall = new Path2D();
  for (const { x, y } of OUTLINE) wall.lineTo(x, y);
  wall.closePath();

  pen.lineJoin = "round";
  pen.lineWidth = 0.6;
  pen.strokeStyle = "#c9dde6";
  pen.stroke(wall);
  pen.save();
  pen.clip(wall);
  for (let stripe = -7; stripe < 7; stripe++) {
    pen.fillStyle = stripe % 2 === 0 ? "#1d6148" : "#1a5841";
    pen.fillRect(stripe * 3, -halfWidth, 3.1, halfWidth * 2);
  }
  pen.lineWidth = 0.14;
  pen.strokeStyle = "#ffffff55";
  pen.beginPath();
  pen.arc(0, 0, 3.2, -Math.PI / 2, 1.5 * Math.PI);
  pen.moveTo(0, -halfWidth);
  pen.lineTo(0, halfWidth);
  pen.stroke();
  for (const [team, colour] of TEAM_COLOURS.entries()) {
    const home = -attackOf(team);
    pen.strokeRect(home * halfLength, -5.6, -home * 4.6, 11.2);
    pen.fillStyle = "#0d1a22";
    pen.fillRect(home * halfLength, -halfGoal, home * goalDepth, halfGoal * 2);
    pen.fillStyle = `${colour}99`;
    pen.fillRect(home * halfLength, -halfGoal, home * goalDepth, halfGoal * 2);
  }
  pen.restore();
}

export function paintCar(pen: Pen, car: EntityOf<typeof game, "car">, mine: boolean): void {
  const { halfLength, halfWidth } = CAR;
  pen.save();
  pen.translate(car.pos.x, car.pos.y);
  if (mine) disc(pen, { x: 0, y: 0 }, 1.7, "#ffffff26");
  pen.rotate(car.angle);
  for (const x of [-0.85, 0.35])
    block(pen, "#0b1116", x, -halfWidth - 0.08, 0.55, halfWidth * 2 + 0.16, 0.12);
  block(
    pen,
    TEAM_COLOURS[car.team] ?? "",
    -halfLength,
    0.06 - halfWidth,
    halfLength * 2,
    halfWidth * 2 - 0.12,
    [0.25, 0.45, 0.45, 0.25],
  );
  block(pen, "#10222e", -0.65, -0.46, 1.15, 0.92, [0.15, 0.35, 0.35, 0.15]);
  block(pen, mine ? "#fff" : (TEAM_COLOURS[car.team] ?? ""), -0.5, -0.38, 0.62, 0.76, 0.12);
  for (const y of [-0.36, 0.36]) disc(pen, { x: 0.92, y }, 0.11, "#fffbe0");
  pen.restore();
}

export function paintBall(pen: Pen, { pos, angle }: EntityOf<typeof game, "ball">): void {
  disc(pen, { x: pos.x + 0.12, y: pos.y + 0.18 }, BALL_RADIUS, "#0005");
  disc(pen, pos, BALL_RADIUS, "#f7fafc");
  disc(pen, pos, 0.24, "#22313c");
  for (let patch = 0; patch < 5; patch++) {
    const around = angle + (patch * 2 * Math.PI) / 5;
    disc(pen, { x: pos.x + Math.cos(around) * 0.62, y: pos.y + Math.sin(around) * 0.62 }, 0.17, "#22313c");
  }
}

export interface Spark {
  from: Vec2;
  velocity: Vec2;
  colour: string;
  /** In seconds of play, so that sparks pause and rewind with a replay. */
  bornAt: number;
  life: number;
}

export function paintSpark(pen: Pen, { from, velocity, colour, bornAt, life }: Spark, now: number): void {
  const age = now - bornAt;
  disc(pen, { x: from.x + velocity.x * age, y: from.y + velocity.y * age }, 0.34 * (1 - age / life), colour);
}
