import { defineView } from "tickreel/view";
import { SIZE } from "./arena.ts";
import type game from "./game.ts";

const PIXELS = 1000;
/** Space around the arena, for the score and for runners at its edge. */
const MARGIN = 2;
const SCALE = PIXELS / (SIZE + 2 * MARGIN);

export default defineView<typeof game>((element, { me, send }) => {
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  canvas.style.cssText = "display: block; width: 100%; height: 100%; object-fit: contain";
  element.style.background = "#11151d";
  element.append(canvas);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no 2D canvas");
  pen.setTransform(SCALE, 0, 0, SCALE, MARGIN * SCALE, MARGIN * SCALE);
  pen.textAlign = "center";
  pen.font = "0.7px system-ui, sans-serif";

  // A held input stays in force until the next, also through a reconnect or a reload.
  const steer = (dx: number, dy: number): void => send({ type: "steer", dx, dy }, { held: true });
  steer(0, 0);

  const keys = new Set<string>();
  const steerByKeys = (): void => {
    const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)));
    const dx = held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA");
    const dy = held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW");
    steer(dx, dy);
  };
  window.onkeydown = window.onkeyup = ({ type, code, repeat }) => {
    if (type === "keydown") keys.add(code);
    else keys.delete(code);
    if (!repeat) steerByKeys();
  };

  // A drag is a joystick, centred where it began.
  let drag: { x: number; y: number } | undefined;
  element.onpointerdown = ({ x, y, pointerId }) => {
    element.setPointerCapture(pointerId);
    drag = { x, y };
  };
  element.onpointermove = ({ x, y }) => {
    if (!drag) return;
    // Rounding keeps a steady finger from sending an input at every pixel.
    const heading = Math.round(Math.atan2(y - drag.y, x - drag.x) * 4) / 4;
    steer(Math.cos(heading), Math.sin(heading));
  };
  element.onlostpointercapture = () => {
    drag = undefined;
    steerByKeys();
  };

  const disc = (x: number, y: number, radius: number, colour: string): void => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };

  return {
    draw(world) {
      pen.clearRect(-MARGIN, -MARGIN, SIZE + 2 * MARGIN, SIZE + 2 * MARGIN);
      pen.fillStyle = "#1d2533";
      pen.fillRect(-0.6, -0.6, SIZE + 1.2, SIZE + 1.2);
      for (const { x, y } of world.all("coin")) disc(x, y, 0.35, "#ffcf40");
      for (const { x, y, name, score, owner } of world.all("runner")) {
        disc(x, y, 0.6, owner === me ? "#4fd6a7" : "#7f9cff");
        pen.fillText(owner === me ? "you" : name, x, y - 0.9, 2 * MARGIN);
        pen.fillStyle = "#11151d";
        pen.fillText(String(score), x, y + 0.25);
      }
      const { round, lastWinner } = world.globals;
      const goal = `Round ${round}: first to ${world.tunables.coinsToWin} coins`;
      pen.fillStyle = "#c9d2e3";
      pen.fillText(lastWinner ? `${lastWinner} won! ${goal}` : goal, SIZE / 2, -1.05);
      pen.fillText("Arrow keys, WASD, or drag", SIZE / 2, SIZE + 1.55);
    },
  };
});
