import type { VNode } from "preact";
import { messageOf } from "../../room/errors.ts";
import { formatExact, formatValue } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { useAnswer } from "../use-answer.ts";
import { countUpTo } from "./by-tick.ts";
import { Chart, type Lines } from "./chart.tsx";
import { focusTimeline } from "./keys.ts";
import { type Point, readPoints, sentPoints } from "./passes.ts";
import type { ReplayPlayer } from "./replay-player.ts";
import { nameOfSubject, plottedPaths, subjectAt, togglePlot } from "./subject.ts";
import type { ToolProps } from "./tools.tsx";

function isDrawable({ value }: Point): boolean {
  return typeof value === "bigint" || Number.isFinite(value);
}

/** The line breaks where ticks are missing. Bigints are drawn from the first, since a double would lose their steps. */
function linesOf(points: Point[]): Lines {
  const base = points[0]?.value;
  const heightOf = ({ value }: Point): number =>
    typeof value === "bigint" && typeof base === "bigint" ? Number(value - base) : Number(value);
  const broken = points.flatMap((point, index) => {
    const next = points[index + 1];
    return next && next.tick > point.tick + 1
      ? [point, { tick: point.tick + 1, value: Number.NaN }]
      : [point];
  });
  return [
    broken.map(({ tick }) => tick),
    broken.map((point) => (isDrawable(point) ? heightOf(point) : null)),
  ];
}

/** The least, the greatest, and the first that a line cannot show. */
function landmarksOf(points: Point[]): Record<string, Point | undefined> {
  const drawn = points.filter(isDrawable);
  const best = (beats: (a: Point, b: Point) => boolean): Point | undefined =>
    drawn[0] && drawn.reduce((leader, point) => (beats(point, leader) ? point : leader));
  return {
    min: best((a, b) => a.value < b.value),
    max: best((a, b) => a.value > b.value),
    first: points.find((point) => !isDrawable(point)),
  };
}

function ValueNow({ points, player }: { points: Point[]; player: ReplayPlayer }): VNode {
  const { tick } = player.shown.value;
  const point = points[countUpTo(points, tick) - 1];
  return (
    <output>
      {(player.playing.value ? formatValue : formatExact)(point?.tick === tick ? point.value : undefined)}
    </output>
  );
}

/** One number over the whole session, or over the ticks at which the point of view was sent it. */
function Plot({ state, path }: ToolProps & { path: string }): VNode {
  const { replay, player } = state;
  const viewer = player.viewer.value;
  const subject = subjectAt(path);
  const load = async (signal: AbortSignal) => {
    const all = await readPoints(replay.background, subject);
    const points = viewer === null ? all : await sentPoints(replay.background, subject, all, viewer, signal);
    return { points, lines: linesOf(points), landmarks: landmarksOf(points) };
  };
  const { value, error, loading } = useAnswer(load, [path, viewer]);
  const plot = loading ? undefined : value;
  const name = nameOfSubject(subject);
  const absence = viewer === null ? "Not in this session" : "Never sent to this player";
  return (
    <figure class="plot" aria-label={name} aria-busy={loading}>
      <figcaption>
        <strong>{name}</strong>
        {plot?.points.length ? (
          <ValueNow points={plot.points} player={player} />
        ) : (
          <span>{loading ? "Replaying…" : plot ? absence : messageOf(error)}</span>
        )}
        <span class="grows" />
        {Object.entries(plot?.landmarks ?? {}).map(
          ([label, point]) =>
            point && (
              <button
                key={label}
                type="button"
                class="text"
                title={`Go to tick ${point.tick}`}
                onClick={() => player.visit(point.tick)}
              >
                {label} {formatValue(point.value)}
              </button>
            ),
        )}
        <IconButton
          icon="close"
          label={`Close the plot of ${name}`}
          onClick={() => {
            togglePlot(state, path);
            focusTimeline();
          }}
        />
      </figcaption>
      {plot ? <Chart lines={plot.lines} range={player.range} /> : <div class="lane chart" />}
    </figure>
  );
}

/** The plots that are open. */
export function Plots({ state }: ToolProps): VNode {
  return (
    <>
      {plottedPaths(state).map((path) => (
        <Plot key={path} state={state} path={path} />
      ))}
    </>
  );
}
