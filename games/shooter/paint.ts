import type { EntityOf, Vec2 } from "tickreel";
import { along, CRATE, FULL_HEALTH, SOLDIER_RADIUS, type Tiles, WALL } from "./arena.ts";
import type game from "./game.ts";

/* Everything here is drawn in tiles. */

type Pen = CanvasRenderingContext2D;
export type Soldier = Readonly<EntityOf<typeof game, "soldier">>;

const COLORS = ["#ff6b6b", "#5aa9ff", "#4fd69c", "#ffc857", "#c08cff", "#3fd4e0", "#ff8fcf", "#b7c0d0"];

/** A beam, if it has `to`, and otherwise a burst. */
export interface Effect {
  at: Vec2;
  to?: Vec2;
  size: number;
  color: string;
  bornAt: number;
}

export const colorOf = (soldier: Soldier | undefined): string => COLORS[soldier?.color ?? -1] ?? "#fff";

function disc(pen: Pen, { x, y }: Vec2, radius: number, fill: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

function line(pen: Pen, from: Vec2, to: Vec2, lineWidth: number, strokeStyle: string): void {
  Object.assign(pen, { lineWidth, strokeStyle, lineCap: "round" });
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}

function box(pen: Pen, x: number, y: number, width: number, height: number, fill: string): void {
  pen.fillStyle = fill;
  pen.fillRect(x, y, width, height);
}

export function paintTiles(pen: Pen, tiles: Tiles): void {
  box(pen, 0, 0, tiles[0]?.length ?? 0, tiles.length, "#1c2230");
  for (const [y, row] of tiles.entries()) {
    for (const [x, tile] of [...row].entries()) {
      if (tile === WALL) {
        // A little overlap hides the seams.
        box(pen, x, y, 1.02, 1.02, "#46526e");
        if (tiles[y + 1]?.[x] !== WALL) box(pen, x, y + 0.8, 1.02, 0.22, "#323b52");
      } else if (tile === CRATE) {
        box(pen, x + 0.04, y + 0.04, 0.92, 0.92, "#a9793f");
        box(pen, x + 0.16, y + 0.16, 0.68, 0.68, "#855c2c");
        line(pen, { x: x + 0.16, y: y + 0.84 }, { x: x + 0.84, y: y + 0.16 }, 0.12, "#a9793f");
      } else if ((x + y) % 2 === 0) box(pen, x, y, 1, 1, "#1f2636");
    }
  }
}

export function paintMedkit(pen: Pen, { x, y }: Vec2): void {
  box(pen, x - 0.3, y - 0.3, 0.6, 0.6, "#eef3f0");
  box(pen, x - 0.2, y - 0.07, 0.4, 0.14, "#1fa56a");
  box(pen, x - 0.07, y - 0.2, 0.14, 0.4, "#1fa56a");
}

export function paintBullet(pen: Pen, pos: Vec2, heading: number, color: string): void {
  line(pen, pos, along(pos, heading, -0.4), 0.12, color);
  disc(pen, pos, 0.09, "#fff");
}

/** `charge` is how ready the rail is, from 0 to 1. Only the player's own soldier has one. */
export function paintSoldier(pen: Pen, soldier: Soldier, charge: number | undefined): void {
  const { pos, facing, health } = soldier;
  disc(pen, { x: pos.x, y: pos.y + 0.1 }, SOLDIER_RADIUS, "#00000055");
  line(pen, pos, along(pos, facing, 0.6), 0.17, "#e8ecf5");
  disc(pen, pos, SOLDIER_RADIUS, colorOf(soldier));
  disc(pen, along(pos, facing, 0.1), 0.19, "#00000040");
  box(pen, pos.x - 0.45, pos.y - 0.78, 0.9, 0.11, "#000000aa");
  box(
    pen,
    pos.x - 0.45,
    pos.y - 0.78,
    (0.9 * health) / FULL_HEALTH,
    0.11,
    health > 40 ? "#7be39a" : "#ff7a66",
  );
  if (charge === undefined) return;
  Object.assign(pen, { lineWidth: 0.06, strokeStyle: charge < 1 ? "#ffffff66" : "#fff" });
  pen.beginPath();
  pen.arc(pos.x, pos.y, SOLDIER_RADIUS + 0.13, facing, facing + charge * 2 * Math.PI);
  pen.stroke();
}

/** `age` goes from 0 to 1. */
export function paintEffect(pen: Pen, { at, to, size, color }: Effect, age: number): void {
  pen.globalAlpha = 1 - age;
  if (to) {
    line(pen, at, to, size * (1 - age), color);
    line(pen, at, to, (size / 3) * (1 - age), "#fff");
  } else {
    for (let ray = 0; ray < 9; ray++) {
      const [angle, reach] = [at.x * 7 + ray * 0.7, size * (0.3 + Math.sqrt(age))];
      line(pen, along(at, angle, reach * 0.7), along(at, angle, reach), 0.09, color);
    }
  }
  pen.globalAlpha = 1;
}
