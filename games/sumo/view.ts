import type { EntityOf, Vec2 } from "tickreel";
import { defineView, type ViewWorldOf } from "tickreel/view";
import { listen } from "./controls.ts";
import type game from "./game.ts";
import { RING_RADIUS, radiusOf, WINNING_SCORE } from "./sizes.ts";

type World = ViewWorldOf<typeof game>;
type Wrestler = Readonly<EntityOf<typeof game, "wrestler">>;
type Pen = CanvasRenderingContext2D;

const COLORS = ["#e5484d", "#3e8ef7", "#2fae74", "#a06ef0", "#f2842c", "#17b2c3", "#e762ae", "#7d8798"];
const BURST_MS = 450;
const FONT = "system-ui, sans-serif";

interface Burst extends Vec2 {
  color: string;
  at: number;
}

const shortened = (name: string): string => name.replace(/^(.{15}).{2,}$/su, "$1…");
const colorOf = (wrestler: Wrestler): string => COLORS[wrestler.color % COLORS.length] ?? "#fff";

function disc(pen: Pen, { x, y }: Vec2, radius: number, fill: string | CanvasGradient): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

function hoop(pen: Pen, { x, y }: Vec2, radius: number, width: number, stroke: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.lineWidth = width;
  pen.strokeStyle = stroke;
  pen.stroke();
}

function write(
  pen: Pen,
  text: string,
  { x, y }: Vec2,
  font: string,
  fill: string,
  align: CanvasTextAlign,
  outline?: string,
): void {
  Object.assign(pen, { font: `${font} ${FONT}`, fillStyle: fill, textAlign: align, textBaseline: "middle" });
  const maxWidth = pen.canvas.clientWidth - 32;
  if (outline) {
    Object.assign(pen, { lineJoin: "round", lineWidth: 4, strokeStyle: outline });
    pen.strokeText(text, x, y, maxWidth);
  }
  pen.fillText(text, x, y, maxWidth);
}

function drawRing(pen: Pen, ring: number): void {
  const center = { x: 0, y: 0 };
  const clay = pen.createRadialGradient(0, 0, 0, 0, 0, ring);
  clay.addColorStop(0, "#f1dcb3");
  clay.addColorStop(1, "#d9b67c");
  hoop(pen, center, RING_RADIUS, 0.05, "#ffffff1c");
  disc(pen, { x: 0, y: 0.45 }, ring + 0.2, "#6e5230");
  disc(pen, center, ring + 0.2, clay);
  hoop(pen, center, ring, 0.32, "#fbf3df");
  pen.fillStyle = "#fbf3df";
  for (const x of [-1.2, 1.05]) pen.fillRect(x, -0.8, 0.15, 1.6);
}

function drawRice(pen: Pen, { x, y }: Vec2): void {
  pen.beginPath();
  pen.moveTo(x, y - 0.25);
  pen.lineTo(x + 0.27, y + 0.2);
  pen.lineTo(x - 0.27, y + 0.2);
  pen.closePath();
  Object.assign(pen, { lineJoin: "round", lineWidth: 0.35, strokeStyle: "#fff", fillStyle: "#fff" });
  pen.stroke();
  pen.fill();
  pen.fillStyle = "#22382d";
  pen.fillRect(x - 0.14, y + 0.05, 0.28, 0.33);
}

function drawWrestler(pen: Pen, wrestler: Wrestler, canDash: boolean): void {
  const { pos, facing, mass } = wrestler;
  const radius = radiusOf(mass);
  disc(pen, { x: pos.x, y: pos.y + 0.18 }, radius, "#00000030");
  disc(pen, pos, radius, colorOf(wrestler));
  if (canDash) hoop(pen, pos, radius + 0.2, 0.08, colorOf(wrestler));
  for (const side of [-0.5, 0.5]) {
    const eye = (reach: number): Vec2 => ({
      x: pos.x + Math.cos(facing + side) * radius * 0.55 + Math.cos(facing) * reach,
      y: pos.y + Math.sin(facing + side) * radius * 0.55 + Math.sin(facing) * reach,
    });
    disc(pen, eye(0), radius * 0.24, "#fff");
    disc(pen, eye(radius * 0.09), radius * 0.12, "#1b1d27");
  }
}

function drawScores(pen: Pen, world: World, me: string): void {
  for (const [row, wrestler] of world.all("wrestler").entries()) {
    const y = 22 + row * 22;
    pen.globalAlpha = wrestler.out ? 0.45 : 1;
    for (let point = 0; point < WINNING_SCORE; point++) {
      const at = { x: 20 + point * 13, y };
      if (point < wrestler.score) disc(pen, at, 5, colorOf(wrestler));
      else hoop(pen, at, 4.3, 1.4, colorOf(wrestler));
    }
    const name = shortened(wrestler.name) + (wrestler.owner === me ? " (you)" : "");
    // On a phone, the names reach over the pale ring.
    write(pen, name, { x: 86, y }, "600 13px", "#eceef5", "left", "#1b1d27");
  }
  pen.globalAlpha = 1;
}

function hintFor(world: World, me: string): string {
  const mine = world.all("wrestler").find(({ owner }) => owner === me);
  if (!mine) return "";
  if (mine.out && world.globals.stage === "fight") return "You are back in next round";
  const how = matchMedia("(pointer: coarse)").matches
    ? "Drag to move, tap to dash"
    : "Arrows or WASD to move, Space to dash";
  return world.players.length > 1 ? how : `${how}. Waiting for a rival`;
}

export default defineView<typeof game>((element, { me, send }) => {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText =
    "display: block; width: 100%; height: 100%; background: radial-gradient(#2b2f42, #14161f)";
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no 2D canvas");
  let bursts: Burst[] = [];

  return {
    dispose: listen(element, send),

    draw(world, { events }) {
      const { clientWidth: width, clientHeight: height } = canvas;
      const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
      if (canvas.width !== across || canvas.height !== down)
        Object.assign(canvas, { width: across, height: down });
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);

      const now = performance.now();
      bursts = bursts.filter(({ at }) => now - at < BURST_MS);
      for (const { kind, entity } of events) {
        const about = world.get(entity ?? 0);
        if (about?.def !== "wrestler") continue;
        bursts.push({ ...about.pos, color: kind === "hit" ? "#fff" : colorOf(about), at: now });
      }

      const scale =
        Math.max(1, Math.min(width - 24, Math.max(height - 72, height * 0.7))) / (2 * RING_RADIUS + 1);
      const center = { x: width / 2, y: height / 2 - 10 };
      const standing = world.all("wrestler").filter(({ out }) => !out);
      pen.save();
      pen.transform(scale, 0, 0, scale, center.x, center.y);
      drawRing(pen, world.globals.ring);
      for (const { pos } of world.all("rice")) drawRice(pen, pos);
      for (const wrestler of standing) drawWrestler(pen, wrestler, world.tick >= wrestler.dashAt);
      for (const burst of bursts) {
        const age = (now - burst.at) / BURST_MS;
        pen.globalAlpha = 1 - age;
        hoop(pen, burst, 0.9 + age * 1.6, 0.25 * (1 - age), burst.color);
      }
      pen.restore();

      for (const { pos, mass, name, owner } of standing) {
        const above = {
          x: center.x + pos.x * scale,
          y: center.y + (pos.y - radiusOf(mass) - 0.2) * scale - 10,
        };
        write(pen, owner === me ? "You" : shortened(name), above, "700 12px", "#4a3618", "center");
      }
      drawScores(pen, world, me);
      write(pen, hintFor(world, me), { x: width / 2, y: height - 18 }, "13px", "#aab0c4", "center");
      if (world.globals.stage === "fight" || !world.globals.banner) return;
      pen.fillStyle = "#14161fcc";
      // No wider than its words, so that players can see where they start.
      pen.font = `700 24px ${FONT}`;
      const half = pen.measureText(world.globals.banner).width / 2 + 16;
      pen.beginPath();
      pen.roundRect(center.x - half, center.y - 24, 2 * half, 48, 24);
      pen.fill();
      write(pen, world.globals.banner, center, "700 24px", "#fff", "center");
    },
  };
});
