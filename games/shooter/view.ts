import type { Vec2 } from "tickreel";
import { defineView, type ViewEvent, type ViewWorldOf } from "tickreel/view";
import { MAP, RELOAD_TICKS } from "./arena.ts";
import { listen, type Wishes } from "./controls.ts";
import type game from "./game.ts";
import {
  colorOf,
  type Effect,
  paintBullet,
  paintEffect,
  paintMedkit,
  paintSoldier,
  paintTiles,
  type Soldier,
} from "./paint.ts";

type World = ViewWorldOf<typeof game>;

const EFFECT_MS = 400;
/** In pixels. On a screen too small for the whole map at this size, the camera follows the player. */
const SMALLEST_TILE = 22;
/** Pixels above and below the map, for the scores and the hint. */
const MARGIN = 34;
const SIZE = { x: MAP[0]?.length ?? 0, y: MAP.length };

function soldierOf(world: World, id: number | null): Soldier | undefined {
  const entity = world.get(id ?? 0);
  return entity?.def === "soldier" ? entity : undefined;
}

function effectOf(world: World, { kind, entity, facts }: ViewEvent, bornAt: number): Effect {
  const soldier = soldierOf(world, entity);
  const pointOf = (value: unknown): Vec2 => ({ x: Number(Object(value).x), y: Number(Object(value).y) });
  const color = colorOf(soldier);
  if (kind === "rail")
    return { at: soldier?.pos ?? pointOf(facts.from), to: pointOf(facts.to), size: 0.3, color, bornAt };
  const at = soldier?.pos ?? pointOf(facts);
  if (kind === "kill") return { at, size: 1.3, color, bornAt };
  return { at, size: 0.6, color: { smash: "#d2a15e", heal: "#7be39a" }[kind] ?? "#fff", bornAt };
}

function bannerOf(world: World, mine: Soldier | undefined): string {
  if (world.globals.winner !== 0)
    return `${soldierOf(world, world.globals.winner)?.name ?? "Someone"} wins the round`;
  return mine?.health === 0
    ? `Back in ${Math.max(1, Math.ceil((mine.respawnAt - world.tick) * world.dt))}`
    : "";
}

/** Where one edge of the map goes on the screen, so as to show `focus` and as little as possible beyond the map. */
function edgeOf(screen: number, map: number, focus: number, margin: number): number {
  if (map <= screen - 2 * margin) return (screen - map) / 2;
  return Math.max(screen - margin - map, Math.min(margin, screen / 2 - focus));
}

export default defineView<typeof game>((element, { me, send }) => {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText = "display: block; width: 100%; height: 100%; background: #11141c; cursor: crosshair";
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no 2D canvas");
  const listening = new AbortController();
  const readControls = listen(element, listening.signal);
  const how = matchMedia("(pointer: coarse)").matches
    ? "Drag left to move, right to fire. Tap for the rail"
    : "WASD to move, click to fire, right-click or Space for the rail";
  let effects: Effect[] = [];
  const sentAt = { fire: -Infinity, aim: -Infinity };

  function sendWishes({ move, angle: aimed, fire, rail }: Wishes, facing: number, tickMs: number): void {
    const now = performance.now();
    const angle = Math.round((aimed ?? facing) * 1000) / 1000;
    send({ type: "move", ...move }, { held: true });
    if (rail) send({ type: "rail", angle });
    // A tick slower than the gun, so that a late input does not cost the next its shot.
    if (fire && now - sentAt.fire >= (RELOAD_TICKS.gun + 1) * tickMs) {
      send({ type: "fire", angle });
      sentAt.fire = now;
    }
    if (aimed !== undefined && now - sentAt.aim >= 2 * tickMs) {
      send({ type: "aim", angle: Math.round(aimed * 20) / 20 }, { held: true });
      sentAt.aim = now;
    }
  }

  const write = (
    text: string,
    x: number,
    y: number,
    font: string,
    fillStyle: string,
    maxWidth: number,
  ): void => {
    Object.assign(pen, { font: `${font} system-ui, sans-serif`, fillStyle, strokeStyle: "#11141c" });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
    pen.strokeText(text, x, y, maxWidth);
    pen.fillText(text, x, y, maxWidth);
  };

  return {
    dispose: () => listening.abort(),

    draw(world, { events }) {
      const { clientWidth: width, clientHeight: height } = canvas;
      const pixels = {
        width: Math.round(width * devicePixelRatio),
        height: Math.round(height * devicePixelRatio),
      };
      if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
      const soldiers = world.all("soldier");
      const [mine] = world.owned("soldier", me);
      const fit = Math.floor(Math.min(width / SIZE.x, (height - 2 * MARGIN) / SIZE.y));
      const scale = Math.max(mine ? SMALLEST_TILE : 1, fit);
      const left = edgeOf(width, SIZE.x * scale, (mine?.pos.x ?? 0) * scale, 0);
      const top = edgeOf(height, SIZE.y * scale, (mine?.pos.y ?? 0) * scale, MARGIN);
      const onScreen = ({ x, y }: Vec2): Vec2 => ({ x: left + x * scale, y: top + y * scale });
      if (mine) sendWishes(readControls(onScreen(mine.pos)), mine.facing, world.dt * 1000);

      const now = performance.now();
      effects = effects.filter(({ bornAt }) => now - bornAt < EFFECT_MS);
      effects.push(...events.map((event) => effectOf(world, event, now)));
      const living = soldiers.filter(({ health }) => health > 0);

      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);
      pen.save();
      pen.transform(scale, 0, 0, scale, left, top);
      paintTiles(pen, world.globals.tiles);
      for (const { pos } of world.all("medkit")) paintMedkit(pen, pos);
      for (const { pos, heading, shooter } of world.all("bullet"))
        paintBullet(pen, pos, heading, colorOf(soldierOf(world, shooter)));
      for (const effect of effects) paintEffect(pen, effect, (now - effect.bornAt) / EFFECT_MS);
      const charge = mine && Math.max(0, Math.min(1, 1 - (mine.railAt - world.tick) / RELOAD_TICKS.rail));
      for (const soldier of living) paintSoldier(pen, soldier, soldier.owner === me ? charge : undefined);
      pen.restore();

      const nameOf = ({ owner, name }: Soldier): string =>
        owner === me ? "You" : name.replace(/^(.{15}).{2,}$/su, "$1…");
      for (const soldier of living) {
        const { x, y } = onScreen(soldier.pos);
        write(nameOf(soldier), x, y - 0.8 * scale - 8, "600 11px", "#dfe4f0", 120);
      }
      const column = Math.min(150, width / soldiers.length);
      for (const [index, soldier] of soldiers.entries()) {
        const x = width / 2 + (index - (soldiers.length - 1) / 2) * column;
        write(
          `${nameOf(soldier)}  ${soldier.kills}`,
          x,
          MARGIN / 2,
          "700 14px",
          colorOf(soldier),
          column - 8,
        );
      }
      const hint = `${mine ? `${how}. ` : ""}First to ${world.tunables.killsToWin}.`;
      write(hint, width / 2, height - MARGIN / 2, "13px", "#aab0c4", width - 16);
      write(bannerOf(world, mine), width / 2, height / 2, "700 30px", "#fff", width - 32);
    },
  };
});
