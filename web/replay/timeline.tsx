import type { ComponentChildren, CSSProperties, TargetedPointerEvent, VNode } from "preact";
import { coverageOf, type TickRange } from "../../room/recording/stream.ts";
import { formatClock } from "../ui/format.ts";
import { focusTimeline } from "./keys.ts";
import type { ReplayPlayer } from "./replay-player.ts";
import type { ToolProps } from "./tools.tsx";

/** The least share of the session between two phases that are both drawn. */
const RESOLUTION = 1 / 300;
const MAX_PHASE_ROWS = 3;

/** How far along the timeline a tick is, from 0 to 1. */
export function shareOf({ fromTick, toTick }: TickRange, tick: number): number {
  return (tick - fromTick) / Math.max(1, toTick - fromTick);
}

function placed(range: TickRange, { fromTick, toTick }: TickRange): CSSProperties {
  const [from, to] = [shareOf(range, fromTick), shareOf(range, toTick)];
  return { left: `${from * 100}%`, width: `${(to - from) * 100}%` };
}

/** The first item in each `RESOLUTION` of the timeline. */
function thinned<T>(items: T[], range: TickRange, tickOf: (item: T) => number): T[] {
  const placeOf = (item: T): number => Math.floor(shareOf(range, tickOf(item)) / RESOLUTION);
  return [...new Map(items.toReversed().map((item) => [placeOf(item), item])).values()].reverse();
}

/** Draws the playhead across every `.lane` inside it, and lets any of them be scrubbed. */
export function Lanes({ player, children }: { player: ReplayPlayer; children: ComponentChildren }): VNode {
  const { tick } = player.shown.value;
  const { range } = player;
  const scrub = ({ currentTarget, clientX }: TargetedPointerEvent<HTMLElement>): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    player.visit(range.fromTick + ((clientX - left) / width) * (range.toTick - range.fromTick));
  };
  const grab = (event: TargetedPointerEvent<HTMLElement>): void => {
    if (event.button !== 0 || !(event.target instanceof Element) || !event.target.closest(".lane")) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    focusTimeline();
    scrub(event);
  };
  return (
    <div
      class="lanes"
      style={{ "--at": shareOf(range, tick) }}
      onPointerDown={grab}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && scrub(event)}
    >
      {children}
    </div>
  );
}

/** The slider lies over the phases and gaps, so it borrows the tooltip of the one under the pointer. */
function borrowTitle({ currentTarget: slider, clientX, clientY }: TargetedPointerEvent<HTMLElement>): void {
  const under = document.elementsFromPoint(clientX, clientY).find((part) => part.matches("span[title]"));
  slider.title = under?.getAttribute("title") ?? "";
}

/** An invisible range input over the drawn track, for the focus and screen readers. `Lanes` handles the pointer. */
function Slider({ player, children }: { player: ReplayPlayer; children: ComponentChildren }): VNode {
  const { tick } = player.shown.value;
  const { fromTick, toTick } = player.range;
  return (
    <div class="lane track">
      {children}
      <input
        type="range"
        min={fromTick}
        max={toTick}
        value={tick}
        aria-label="Timeline"
        aria-valuemin={fromTick}
        aria-valuemax={toTick}
        aria-valuenow={tick}
        aria-valuetext={`${formatClock(tick / player.tickRate)}, tick ${tick}`}
        onInput={(event) => player.visit(event.currentTarget.valueAsNumber)}
        onMouseDown={(event) => event.preventDefault()}
        onPointerMove={borrowTitle}
      />
    </div>
  );
}

/** The session from end to end, with its phases and gaps. */
export function Timeline({ state: { replay, player, contents, check } }: ToolProps): VNode {
  const { range } = player;
  const phases = contents.value?.phases ?? [];
  const { gaps } = check.value ?? coverageOf(replay.stream);
  const types = [...new Set(phases.map(({ type }) => type))].slice(0, MAX_PHASE_ROWS);
  return (
    <Slider player={player}>
      {types.map((type) => (
        <div key={type} class="phases">
          {thinned(
            phases.filter((phase) => phase.type === type),
            range,
            ({ toTick }) => toTick,
          ).map((phase) => (
            <span
              key={phase.index}
              style={placed(range, phase)}
              title={`${type} ${phase.index}: ticks ${phase.fromTick} to ${phase.toTick}${phase.finished ? "" : ", unfinished"}`}
            >
              <span>
                {type} {phase.index}
              </span>
            </span>
          ))}
        </div>
      ))}
      {gaps.map((gap) => (
        <span
          key={gap.fromTick}
          class="gap"
          style={placed(range, gap)}
          title={`Gap: ticks ${gap.fromTick} to ${gap.toTick} are missing`}
        />
      ))}
    </Slider>
  );
}
