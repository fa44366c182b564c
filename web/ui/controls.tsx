import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { SPEEDS, type Speed } from "../../room/protocol/socket.ts";
import { formatClock } from "./format.ts";

/** A ref that puts `value` in an input only when it changes, so that a redraw leaves what is being typed. */
export function showing(value: string): (input: HTMLInputElement | null) => void {
  return (input) => {
    if (!input || input.defaultValue === value) return;
    input.defaultValue = value;
    input.value = value;
  };
}

interface SwitchProps {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange(on: boolean): void;
}

export function Switch({ label, on, disabled, onChange }: SwitchProps): VNode {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-checked={on}
      disabled={disabled}
      onClick={() => onChange(!on)}
    >
      {label}
    </button>
  );
}

export function SpeedPicker({ speed, onChange }: { speed: Speed; onChange(speed: Speed): void }): VNode {
  return (
    <fieldset class="segmented" aria-label="Speed">
      {SPEEDS.map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === speed} onClick={() => onChange(choice)}>
          {choice}×
        </button>
      ))}
    </fieldset>
  );
}

export function Clock({
  tick,
  tickRate,
  endTick,
}: {
  tick: number;
  tickRate: number;
  endTick?: number;
}): VNode {
  return (
    <div class="clock" role="timer">
      <strong>{formatClock(tick / tickRate)}</strong>
      {endTick !== undefined && <span class="muted wide-only">/ {formatClock(endTick / tickRate)}</span>}
      <span class="muted">tick {tick}</span>
    </div>
  );
}

interface TabsProps {
  /** By title. */
  panes: Record<string, ComponentChildren>;
  /** The title of the pane to show, where the caller keeps it. */
  title?: string;
  onChoose?(title: string): void;
}

/** Shows one of several panes. Only that one is drawn. */
export function Tabs({ panes, title, onChoose }: TabsProps): VNode {
  const names = Object.keys(panes);
  const [own, setOwn] = useState(0);
  const chosen = title === undefined ? own : names.indexOf(title);
  const choose = (index: number): void => {
    setOwn(index);
    onChoose?.(names[index] ?? "");
  };
  const id = useId();
  const move = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: names.length - 1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = (chosen + step) % names.length;
    choose(next);
    document.getElementById(`${id}-${next}`)?.focus();
  };
  return (
    <>
      <div class="tabs" role="tablist" onKeyDown={move}>
        {names.map((name, index) => (
          <button
            key={name}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === chosen}
            tabIndex={index === chosen ? 0 : -1}
            onClick={() => choose(index)}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="pane" role="tabpanel" aria-labelledby={`${id}-${chosen}`}>
        {Object.values(panes)[chosen]}
      </div>
    </>
  );
}
