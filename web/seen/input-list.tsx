import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { InputCue } from "../../room/abi/cue.ts";
import { formatClock, formatValue } from "../ui/format.ts";

/** Rows are drawn a page at a time, with the pages on both sides. */
const PAGE = 50;

interface InputListProps {
  inputs: InputCue[];
  /** The place of the one that is chosen, or else of the last that was played. */
  at: number;
  isChosen: boolean;
  tickRate: number;
  onChoose(input: InputCue): void;
}

/** A player's inputs around the playhead, which it follows. */
export function InputList({ inputs, at, isChosen, tickRate, onChoose }: InputListProps): VNode {
  const current = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => current.current?.scrollIntoView({ block: "nearest" }), [inputs, at]);
  const from = Math.max(0, Math.floor(at / PAGE) - 1) * PAGE;
  const row = (cue: InputCue, index: number): VNode => {
    const { type, ...fields } = cue.input;
    const isAt = from + index === at;
    return (
      <li
        key={from + index}
        ref={isAt ? current : undefined}
        class={from + index > at ? "to-come" : undefined}
      >
        <button type="button" aria-pressed={isAt && isChosen} onClick={() => onChoose(cue)}>
          <span class="muted">{formatClock(cue.tick / tickRate)}</span> <strong>{type}</strong>{" "}
          <span class="facts">{formatValue(fields).slice(1, -1)}</span>
        </button>
      </li>
    );
  };
  // An unchanged element is not drawn again, and the tick changes more often than the list.
  return useMemo(
    () => <ol aria-label="Inputs">{inputs.slice(from, from + 3 * PAGE).map(row)}</ol>,
    [inputs, at, isChosen],
  );
}
