import type { ViewWorld } from "../../client/view/view.ts";
import type { Description, FieldDescriptions } from "../../room/abi/description.ts";
import { seriesColor } from "../ui/colors.ts";

type Locate = (entity: Record<string, unknown>) => [x: number, y: number];

const MARGIN = 36;
const MAX_LABELS = 40;
const LABEL_HEIGHT = 12;

/** How to find a kind's place, going by its fields' names. */
function locatorOf(fields: FieldDescriptions): Locate | undefined {
  const vector = ["pos", "position"].find((name) => fields[name]?.type.startsWith("vec"));
  if (!vector && !fields.x) return undefined;
  return (entity) => {
    const { x, y = 0 } = vector ? Object(entity[vector]) : entity;
    return [Number(x), Number(y)];
  };
}

/** Dots for the entities that have `x` and `y`, or a vector `pos`. It widens to hold all that it has seen. */
export class EntityMap {
  readonly #canvas = document.createElement("canvas");
  readonly #kinds: { def: string; locate: Locate }[];
  readonly #me: string;
  readonly #bounds = { left: -1, right: 1, top: -1, bottom: 1 };

  constructor(parent: HTMLElement, { entities }: Description, me: string) {
    this.#me = me;
    this.#kinds = Object.entries(entities).flatMap(([def, fields]) => {
      const locate = locatorOf(fields);
      return locate ? [{ def, locate }] : [];
    });
    this.#canvas.className = "card generic-map";
    if (this.#kinds.length > 0) parent.append(this.#canvas);
  }

  draw(world: ViewWorld): void {
    const canvas = this.#canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !canvas.isConnected) return;
    const dots = this.#kinds
      .flatMap(({ def, locate }, kind) =>
        world.all(def).map((entity) => ({ entity, kind, at: locate(entity) })),
      )
      .filter(({ at }) => at.every(Number.isFinite));
    const bounds = this.#bounds;
    for (const { at } of dots) {
      bounds.left = Math.min(bounds.left, at[0]);
      bounds.right = Math.max(bounds.right, at[0]);
      bounds.top = Math.min(bounds.top, at[1]);
      bounds.bottom = Math.max(bounds.bottom, at[1]);
    }

    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui";
    pen.textAlign = "center";
    const scale = Math.min(
      (width - 2 * MARGIN) / (bounds.right - bounds.left),
      (height - 2 * MARGIN) / (bounds.bottom - bounds.top),
    );
    const labels: { x: number; y: number; half: number }[] = [];
    for (const { entity, kind, at } of dots) {
      const x = width / 2 + (at[0] - (bounds.left + bounds.right) / 2) * scale;
      const y = height / 2 + (at[1] - (bounds.top + bounds.bottom) / 2) * scale;
      pen.fillStyle = seriesColor(kind);
      pen.beginPath();
      pen.arc(x, y, entity.owner === this.#me ? 8 : 5, 0, 2 * Math.PI);
      pen.fill();
      if (dots.length > MAX_LABELS) continue;
      const text = world.nameOf(entity.owner) || `${entity.def} ${entity.id}`;
      const label = { x, y: y + (kind % 2 ? 21 : -13), half: pen.measureText(text).width / 2 };
      const collides = labels.some(
        (other) =>
          Math.abs(other.x - x) < other.half + label.half && Math.abs(other.y - label.y) < LABEL_HEIGHT,
      );
      if (collides) continue;
      labels.push(label);
      pen.fillText(text, label.x, label.y);
    }
  }
}
