import type { Vec2 } from "tickreel";
import { defineView, type ViewWorldOf } from "tickreel/view";
import { listen, STICK_REACH } from "./controls.ts";
import type game from "./game.ts";
import { disc, paintBall, paintCar, paintPitch, paintSpark, type Spark, TEAM_COLOURS } from "./paint.ts";
import { PITCH, TEAM_NAMES } from "./pitch.ts";
import "./view.css";

type World = ViewWorldOf<typeof game>;

/** Pixels above and below the pitch, for the score and the hint. */
const MARGIN = 44;

function bannerOf({ globals, tick, dt }: World): string {
  if (globals.stage === "countdown") return (globals.stageEnds - tick) * dt > 0.7 ? "Ready…" : "Set…";
  if (globals.stage === "goal") return "Goal!";
  if (globals.stage === "play" || tick === 0) return "";
  return `${TEAM_NAMES[globals.blue > globals.orange ? 0 : 1]} wins`;
}

function spray(from: Vec2, speed: number, colour: string, bornAt: number, life: number): Spark {
  const [angle, pace] = [Math.random() * 2 * Math.PI, Math.random() * speed];
  return { from, velocity: { x: Math.cos(angle) * pace, y: Math.sin(angle) * pace }, colour, bornAt, life };
}

export default defineView<typeof game>((element, { me, send }) => {
  function add<Tag extends keyof HTMLElementTagNameMap>(
    parent: Element,
    tag: Tag,
    className = "",
  ): HTMLElementTagNameMap[Tag] {
    return parent.appendChild(Object.assign(document.createElement(tag), { className }));
  }

  element.classList.add("kickoff");
  const canvas = add(element, "canvas");
  const board = add(element, "p", "score");
  const scores = TEAM_COLOURS.map((color) => Object.assign(add(board, "b"), { style: `color: ${color}` }));
  scores[0]?.after("–");
  const banner = add(element, "p", "banner");
  const how = matchMedia("(pointer: coarse)").matches
    ? "Drag to drive, second finger to boost"
    : "Arrows or WASD to drive, Space to boost";
  const hint = add(element, "p", "hint");
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no canvas");

  const listening = new AbortController();
  const controls = listen(element, listening.signal);
  let sparks: Spark[] = [];

  /** On a tall screen the pitch is turned a quarter, so that Blue attacks upwards. */
  function steer(turned: boolean): void {
    const { x, y, boost } = controls.read();
    send({ type: "drive", x: turned ? -y : x, y: turned ? x : y, boost }, { held: true });
  }

  return {
    draw(world, { events }) {
      const { clientWidth: width, clientHeight: height } = element;
      const turned = height > width;
      const [along, across] = turned ? [height - 2 * MARGIN, width] : [width, height - 2 * MARGIN];
      const scale = Math.max(
        1,
        Math.min(along / (PITCH.halfLength + PITCH.goalDepth + 1), across / (PITCH.halfWidth + 1)) / 2,
      );
      const now = world.tick * world.dt;
      const [cars, [ball]] = [world.all("car"), world.all("ball")];
      steer(turned);

      sparks = sparks.filter(({ bornAt, life }) => now >= bornAt && now < bornAt + life);
      for (const { pos, angle, boosting } of sparks.at(-1)?.bornAt === now ? [] : cars) {
        if (boosting)
          sparks.push(
            spray({ x: pos.x - Math.cos(angle), y: pos.y - Math.sin(angle) }, 2, "#ffe08a", now, 0.4),
          );
      }
      for (const { facts } of events.filter(({ kind }) => kind === "goal")) {
        const colour = TEAM_COLOURS[Number(facts.team)] ?? "";
        for (let count = 0; ball && count < 90; count++) sparks.push(spray(ball.pos, 20, colour, now, 1.2));
      }

      const pixels = {
        width: Math.round(width * devicePixelRatio),
        height: Math.round(height * devicePixelRatio),
      };
      if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);
      pen.save();
      pen.translate(width / 2, height / 2);
      pen.rotate(turned ? -Math.PI / 2 : 0);
      pen.scale(scale, scale);
      paintPitch(pen);
      for (const spark of sparks) paintSpark(pen, spark, now);
      for (const car of cars) paintCar(pen, car, car.owner === me);
      if (ball) paintBall(pen, ball);
      pen.restore();

      pen.font = "600 12px system-ui, sans-serif";
      pen.textAlign = "center";
      for (const { pos, owner, fuel } of cars) {
        const x = width / 2 + (turned ? pos.y : pos.x) * scale;
        const y = height / 2 + (turned ? -pos.x : pos.y) * scale;
        pen.fillStyle = "#fff";
        pen.fillText(owner === null ? "Stand-in" : world.nameOf(owner), x, y - 1.9 * scale, 120);
        pen.fillStyle = "#ffe08a";
        if (owner === me) pen.fillRect(x - scale, y + 1.9 * scale, 2 * scale * fuel, 3);
      }
      if (controls.stick) {
        const { from, tilt } = controls.stick;
        disc(pen, from, STICK_REACH, "#ffffff22");
        disc(pen, { x: from.x + tilt.x * STICK_REACH, y: from.y + tilt.y * STICK_REACH }, 18, "#ffffff88");
      }

      for (const [team, score] of scores.entries())
        score.textContent = String(team === 0 ? world.globals.blue : world.globals.orange);
      banner.textContent = bannerOf(world);
      hint.textContent = `${me ? `${how}. ` : ""}First to ${world.tunables.goalsToWin}.`;
    },
    dispose: () => listening.abort(),
  };
});
