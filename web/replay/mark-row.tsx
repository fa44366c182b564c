import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { sentence } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Banner } from "../ui/notice.tsx";
import { countUpTo } from "./by-tick.ts";
import { focusTimeline } from "./keys.ts";
import { describeMark, type Mark, nextMark } from "./marks.ts";
import { shareOf } from "./timeline.tsx";
import type { ToolProps } from "./tools.tsx";

/** The width of a mark's button in the styles, plus a gap. */
const MARK_PIXELS = 30;
const ROWS = 2;
const MAX_DESCRIBED = 20;

interface Pin {
  mark: Mark;
  row: number;
  x: number;
  /** The later marks that found no room, and that this one stands for. */
  more: number;
}

/** Lays marks out so that none covers another. */
function pinsOf(marks: Mark[], xOf: (tick: number) => number): Pin[] {
  const pins: Pin[] = [];
  const lastOfRow: (Pin | undefined)[] = Array.from({ length: ROWS });
  for (const mark of marks) {
    const x = xOf(mark.tick);
    const row = lastOfRow.findIndex((last) => !last || x - last.x >= MARK_PIXELS);
    const latest = pins.at(-1);
    if (row >= 0) {
      lastOfRow[row] = { mark, row, x, more: 0 };
      pins.push(lastOfRow[row]);
    } else if (latest) latest.more += 1;
  }
  return pins;
}

/** The marks above the timeline. */
export function MarkRow({ state: { player, marks } }: ToolProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const resizes = new ResizeObserver(() => setWidth(holder.current?.clientWidth ?? 0));
    if (holder.current) resizes.observe(holder.current);
    return () => resizes.disconnect();
  }, []);
  const xOf = (tick: number): number => shareOf(player.range, tick) * width;
  const pins =
    width > 0
      ? pinsOf(
          marks.value.filter(({ tone }) => tone !== "plain"),
          xOf,
        )
      : [];
  const lines = new Set(
    marks.value.filter(({ tone }) => tone === "plain").map(({ tick }) => Math.round(xOf(tick))),
  );
  return (
    <div
      class="marks"
      ref={holder}
      style={{ "--rows": Math.max(lines.size > 0 ? 0.5 : 0, ...pins.map(({ row }) => row + 1)) }}
    >
      {lines.size > 0 && (
        <svg class="lines" aria-hidden="true">
          <path d={Array.from(lines, (x) => `M${x} 0v9`).join("")} />
        </svg>
      )}
      {pins.map(({ mark, row, x, more }) => {
        const label = describeMark(mark) + (more > 0 ? ` (and ${more} more after it)` : "");
        return (
          <button
            key={`${mark.tick} ${row}`}
            type="button"
            class={mark.tone}
            style={{ "--x": `${x}px`, "--row": row }}
            title={label}
            aria-label={label}
            onClick={() => player.visit(mark.tick)}
          >
            <Icon name={mark.tone === "bad" ? "warning" : "flag"} />
            {more > 0 && <sup>+{more > 9 ? "" : more}</sup>}
          </button>
        );
      })}
    </div>
  );
}

/** The text of the marks at the tick on show, while paused. It is drawn below the picture, so it hides nothing. */
export function MarkNote({ state: { player, marks } }: ToolProps): VNode | null {
  const [dismissed, dismiss] = useState<unknown>();
  if (player.playing.value) return null;
  const shown = player.shown.value;
  const { tick } = shown;
  const all = marks.value;
  const here = all.slice(countUpTo(all, tick - 1), countUpTo(all, tick));
  if (here.length === 0 || dismissed === shown) return null;
  const jump = (direction: 1 | -1): VNode => {
    const mark = nextMark(all, tick, direction);
    return (
      <IconButton
        icon={direction > 0 ? "next" : "previous"}
        label={direction > 0 ? "Next mark" : "Previous mark"}
        keys={direction > 0 ? "]" : "["}
        aria-disabled={!mark}
        onClick={() => mark && player.visit(mark.tick)}
      />
    );
  };
  return (
    <Banner
      tone={(["bad", "warn"] as const).find((worst) => here.some(({ tone }) => tone === worst))}
      actions={all.length > here.length && [jump(-1), jump(1)]}
      onDismiss={() => {
        dismiss(shown);
        focusTimeline();
      }}
    >
      {here.slice(0, MAX_DESCRIBED).map((mark) => (
        <bdi>{sentence(describeMark(mark))}</bdi>
      ))}
      {here.length > MAX_DESCRIBED && `and ${here.length - MAX_DESCRIBED} more`}
    </Banner>
  );
}
