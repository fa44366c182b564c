import type { VNode } from "preact";
import { GLOBALS } from "../../room/engine/schema.ts";
import { messageOf } from "../../room/errors.ts";
import { formatValue } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { useAnswer } from "../use-answer.ts";
import { Chart, type Lines } from "./chart.tsx";
import { type Point, readPoints, type Subject } from "./passes.ts";
import type { Replay } from "./recording.ts";
import type { ReplayPlayer } from "./replay-player.ts";
import { countUpTo } from "./survey.ts";

export function nameOfSubject({ def, id, field, axis }: Subject): string {
  return `${def === GLOBALS ? def : `${def} ${id}`} · ${axis ? `${field}.${axis}` : field}`;
}

function linesOf(points: Point[]): Lines {
  const broken = points.flatMap((point, index) => {
    const next = points[index + 1];
    return next && next.tick > point.tick + 1
      ? [point, { tick: point.tick + 1, value: Number.NaN }]
      : [point];
  });
  return [broken.map(({ tick }) => tick), broken.map(({ value }) => (Number.isFinite(value) ? value : null))];
}

/** The least, the greatest, and the first that a line cannot show. */
function landmarksOf(points: Point[]): Record<string, Point | undefined> {
  const finite = points.filter(({ value }) => Number.isFinite(value));
  const best = (sign: number): Point | undefined =>
    finite[0] &&
    finite.reduce((leader, point) => (sign * point.value > sign * leader.value ? point : leader));
  return { min: best(-1), max: best(1), first: points.find(({ value }) => !Number.isFinite(value)) };
}

function ValueNow({ points, player }: { points: Point[]; player: ReplayPlayer }): VNode {
  const { tick } = player.shown.value;
  const point = points[countUpTo(points, tick) - 1];
  return <output>{formatValue(point?.tick === tick ? point.value : undefined)}</output>;
}

interface PlotProps {
  replay: Replay;
  player: ReplayPlayer;
  subject: Subject;
  onClose(): void;
}

/** One number over the whole session. */
export function Plot({ replay, player, subject, onClose }: PlotProps): VNode {
  const { value: plot, error } = useAnswer(async () => {
    const points = await readPoints(replay.background, subject);
    return { points, lines: linesOf(points), landmarks: landmarksOf(points) };
  }, [replay, subject]);
  const name = nameOfSubject(subject);
  return (
    <figure class="plot" aria-label={name} aria-busy={!plot && !error}>
      <figcaption>
        <strong>{name}</strong>
        {plot ? (
          <ValueNow points={plot.points} player={player} />
        ) : (
          <span>{error ? messageOf(error) : "Replaying…"}</span>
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
        <IconButton icon="close" label={`Close the plot of ${name}`} onClick={onClose} />
      </figcaption>
      {plot ? <Chart lines={plot.lines} range={player.range} /> : <div class="lane chart" />}
    </figure>
  );
}
