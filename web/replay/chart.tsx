import "./valid-locale.ts";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type uPlot from "uplot";
import type { TickRange } from "../../room/recording/stream.ts";
import { seriesColor } from "../ui/colors.ts";
import { useAnswer } from "../use-answer.ts";

/** Ticks, then a list of values for each line. A null leaves a break. */
export type Lines = [number[], ...(number | null)[][]];

interface ChartProps {
  lines: Lines;
  range: TickRange;
  /** Values above this go on a logarithmic scale, so that one spike does not flatten the rest. */
  logAbove?: number;
}

const ARCSINH = 4;

/** Lines with no axes, as wide as the timeline and on the same scale. */
export function Chart({ lines, range, logAbove }: ChartProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  // The game and the timeline do not wait for it.
  const { value: Plotter, error } = useAnswer(async () => (await import("uplot")).default, []);
  useEffect(() => {
    const element = holder.current;
    if (!element || !Plotter) return;
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: element.clientHeight,
    });
    const options: uPlot.Options = {
      ...size(),
      padding: [3, 0, 3, 0],
      legend: { show: false },
      cursor: { show: false },
      axes: [{ show: false }, { show: false }],
      scales: {
        x: { time: false, range: [range.fromTick, Math.max(range.toTick, range.fromTick + 1)] },
        y: logAbove ? { distr: ARCSINH, asinh: logAbove, range: (_chart, _min, max) => [0, max || 1] } : {},
      },
      series: [
        {},
        ...lines.slice(1).map((_, index) => ({
          stroke: seriesColor(index),
          width: 1.25,
          points: { show: lines[0].length === 1 },
        })),
      ],
    };
    const chart = new Plotter(options, lines, element);
    const resizes = new ResizeObserver(() => chart.setSize(size()));
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      chart.destroy();
    };
  }, [Plotter, lines, range, logAbove]);
  if (error) return <div class="lane muted">Could not load the chart. Reload the page to try again.</div>;
  return <div class="lane chart" ref={holder} />;
}
