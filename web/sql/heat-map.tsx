import type { VNode } from "preact";
import type { ReplayPlayer } from "../replay/replay-player.ts";
import { formatValue } from "../ui/format.ts";
import type { Heat, Side } from "./result-shape.ts";

/** How faint the least cell is. An empty one is blank. */
const FAINTEST = 0.12;

function spanOf({ name, start, step }: Side, from: number, to: number): string {
  const edge = (cell: number): string => formatValue(Number((start + cell * step).toPrecision(6)));
  return `${name} ${edge(from)} to ${edge(to)}`;
}

/** A result as cells, with y growing downwards as on a canvas. A click seeks to a cell's first tick. */
export function HeatMap({ heat, player }: { heat: Heat; player: ReplayPlayer }): VNode {
  const { across, down, cells, weight = "rows" } = heat;
  const sums = cells.map(({ sum }) => sum);
  const [least, most] = [Math.min(...sums), Math.max(...sums)];
  // The square root keeps one busy cell from fading the rest.
  const strength = (sum: number): number => (most > least ? Math.sqrt((sum - least) / (most - least)) : 1);
  const [width, height] = [across.cells * across.step, down.cells * down.step];
  // Sides of a like size are most likely a map, which keeps its proportions.
  const cellWidth =
    Math.max(width / height, height / width) < 4 ? across.step / down.step : down.cells / across.cells;
  return (
    <figure class="sql-figure" aria-label="Heat map of the result">
      <svg
        class="sql-heat"
        viewBox={`0 0 ${across.cells * cellWidth} ${down.cells}`}
        role="img"
        aria-label={weight}
      >
        <rect class="ground" width={across.cells * cellWidth} height={down.cells} />
        {cells.map(({ x, y, sum, firstTick }) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: the table has the same ticks as buttons.
          <rect
            key={`${x} ${y}`}
            class={firstTick === undefined ? undefined : "seeks"}
            {...{ x: x * cellWidth, y, width: cellWidth, height: 1 }}
            opacity={FAINTEST + (1 - FAINTEST) * strength(sum)}
            onClick={() => firstTick !== undefined && player.visit(firstTick)}
          >
            <title>{`${spanOf(across, x, x + 1)}, ${spanOf(down, y, y + 1)}: ${weight} ${formatValue(sum)}`}</title>
          </rect>
        ))}
      </svg>
      <figcaption>
        <span>{spanOf(across, 0, across.cells)} →</span>
        <span>{spanOf(down, 0, down.cells)} ↓</span>
        <span>{`${weight} in a cell: ${formatValue(least)} to ${formatValue(most)}`}</span>
      </figcaption>
    </figure>
  );
}
