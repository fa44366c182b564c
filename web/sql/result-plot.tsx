import "../replay/valid-locale.ts";
import { effect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { ReplayPlayer } from "../replay/replay-player.ts";
import { seriesColor } from "../ui/colors.ts";
import { MAX_LINES, type Plot } from "./result-shape.ts";

function draw(element: HTMLElement, { lines }: Plot): uPlot {
  const style = getComputedStyle(element);
  const rule = { stroke: style.getPropertyValue("--line"), width: 1 };
  const axis = { stroke: style.getPropertyValue("--muted"), font: "11px system-ui", grid: rule, ticks: rule };
  const options: uPlot.Options = {
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false } },
    axes: [
      { ...axis, size: 28 },
      {
        ...axis,
        size: (_chart, labels) => 22 + 6.5 * Math.max(2, ...(labels ?? []).map(({ length }) => length)),
      },
    ],
    series: [{}, ...lines.map((_, index) => ({ stroke: seriesColor(index), width: 1.25 }))],
  };
  return new uPlot(options, uPlot.join(lines.map(({ xs, ys }) => [xs, ys])), element);
}

/** A result as lines. Against ticks, it shows the playhead, and a click seeks. */
export function ResultPlot({ plot, player }: { plot: Plot; player: ReplayPlayer }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const chart = draw(element, plot);
    const resizes = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizes.observe(element);
    const [fromTick = 0, toTick = 0] = [chart.data[0][0], chart.data[0][chart.data[0].length - 1]];
    if (plot.byTick) chart.over.onclick = ({ offsetX }) => player.visit(chart.posToVal(offsetX, "x"));
    const unfollow = effect(() =>
      element.style.setProperty(
        "--at",
        String((player.shown.value.tick - fromTick) / (toTick - fromTick || 1)),
      ),
    );
    return () => {
      unfollow();
      resizes.disconnect();
      chart.destroy();
    };
  }, [plot]);
  return (
    <figure class="sql-figure" aria-label="Plot of the result">
      <div class={plot.byTick ? "sql-plot by-tick" : "sql-plot"} ref={holder} />
      <figcaption>
        {plot.lines.map(({ name }, index) => (
          <bdi key={name} class="sql-line" style={{ "--line-color": seriesColor(index) }}>
            {name}
          </bdi>
        ))}
        <span>by {plot.along}</span>
        {plot.lineCount > MAX_LINES && <span>{`(the first ${MAX_LINES} of ${plot.lineCount} lines)`}</span>}
        {plot.repeats && <span>{`(where rows share a ${plot.along}, the last is drawn)`}</span>}
      </figcaption>
    </figure>
  );
}
