import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ProbeResult } from "../../analysis/probe/probe.ts";
import type { Hit } from "../../room/abi/simulation.ts";
import { counted } from "../../room/units.ts";
import { countUpTo } from "../replay/by-tick.ts";
import { TickList } from "../replay/tick-list.tsx";
import type { ToolProps } from "../replay/tools.tsx";
import { formatExact } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { ErrorText, Progress, Warnings } from "../ui/notice.tsx";
import { ProbeConsole } from "./probe-console.ts";

/** A longer value may not fit its row, and is given in full under the list. */
const ROW_CHARACTERS = 28;

function hitText({ value, error, undefined: missing }: Hit): string {
  if (error !== undefined) return `threw: ${error}`;
  if (missing) return "undefined";
  return typeof value === "string" ? JSON.stringify(value) : formatExact(value);
}

/** The values, with the latest one up to the tick on show lit. */
function Hits({ state: { player }, hits }: ToolProps & { hits: Hit[] }): VNode {
  const { tick } = player.shown.value;
  // One tick may have many values, so the tick alone does not tell which was pressed.
  const [pressed, press] = useState(-1);
  const current = hits[pressed]?.tick === tick ? pressed : countUpTo(hits, tick) - 1;
  const text = hits[current] ? hitText(hits[current]) : "";
  const choose = (index: number): void => {
    press(index);
    player.visit(hits[index]?.tick ?? tick);
  };
  return (
    <>
      <TickList label="Values" items={hits} current={current} onChoose={choose}>
        {(hit) => <bdi class={hit.error === undefined ? undefined : "bad-text"}>{hitText(hit)}</bdi>}
      </TickList>
      {text.length > ROW_CHARACTERS && !player.playing.value && <pre>{text}</pre>}
    </>
  );
}

function Values({ state, result }: ToolProps & { result: ProbeResult }): VNode {
  const { hits, faithful, checksums, stopped, warnings } = result;
  const goOn = (fromTick: number): VNode => (
    <button type="button" class="small" onClick={() => state.part(ProbeConsole).run(fromTick)}>
      Probe from tick {fromTick}
    </button>
  );
  return (
    <>
      <p class="probe-verdict" role="status">
        <span class="muted">{counted(hits.length, "value")}</span>{" "}
        <span class={`badge ${faithful ? "good" : "bad"}`}>
          <Icon name={faithful ? "check" : "warning"} />
          {faithful ? `Run unchanged: ${counted(checksums, "checksum")} matched` : "Not the recorded run"}
        </span>
      </p>
      <Warnings
        warnings={[
          ...warnings,
          ...(stopped ? [`The probe was stopped at tick ${stopped.tick}, since ${stopped.reason}.`] : []),
        ]}
      />
      {stopped && goOn(Math.max(stopped.tick, state.player.shown.value.tick))}
      {hits.length > 0 && <Hits state={state} hits={hits} />}
    </>
  );
}

/** Under a line of the source: the field for an expression, and its values. */
export function ProbeCard({ state }: ToolProps): VNode {
  const probe = state.part(ProbeConsole);
  const { value: result, error, busy } = probe.result.outcome.value;
  const [card, field] = [useRef<HTMLElement>(null), useRef<HTMLInputElement>(null)];
  // The field takes the keys from the viewer only while there is something to type or to mend.
  useEffect(() => void (busy || result || field.current?.focus()), [error]);
  useEffect(() => void card.current?.scrollIntoView({ block: "nearest" }), [result, error]);
  const run = (event: Event): void => {
    event.preventDefault();
    probe.run();
  };
  return (
    <section class="probe" aria-label="Probe" ref={card}>
      <form onSubmit={run}>
        <input
          ref={field}
          aria-label="Expression"
          placeholder="An expression to print here"
          spellcheck={false}
          autocapitalize="off"
          autocorrect="off"
          autocomplete="off"
          value={probe.draft.value}
          onInput={({ currentTarget }) => {
            probe.draft.value = currentTarget.value;
          }}
          // The viewer takes the focus away on Enter, before the form would be sent.
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && run(event)}
        />
        {busy ? (
          <button key="stop" type="button" onClick={() => probe.stop()}>
            Stop
          </button>
        ) : (
          <button key="run" type="submit" class="primary" disabled={!probe.draft.value.trim()}>
            Probe
          </button>
        )}
        <IconButton icon="close" label="Close the probe" onClick={() => probe.place(undefined)} />
      </form>
      {busy && <Progress label="Replaying…" />}
      {error !== undefined && <ErrorText error={error} />}
      {result && <Values state={state} result={result} />}
    </section>
  );
}
