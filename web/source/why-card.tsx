import type { VNode } from "preact";
import { type Write, writeText } from "../../room/replay/writes.ts";
import { counted } from "../../room/units.ts";
import { nameOfSubject } from "../replay/subject.ts";
import { TickList } from "../replay/tick-list.tsx";
import type { ToolProps } from "../replay/tools.tsx";
import { formatValue } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { ErrorText, Progress, Warnings } from "../ui/notice.tsx";
import { WriteTrail } from "./write-trail.ts";

function WriteRow({ type, after, system, file, line }: Write): VNode {
  return (
    <>
      <bdi>{type === "despawn" ? "despawned" : formatValue(after)}</bdi>{" "}
      <span class="muted">
        {system} {file !== null && `${file}:${line}`}
      </span>
    </>
  );
}

/** The write that made a value, in words, with the way back through the earlier ones. */
export function WhyCard({ state }: ToolProps): VNode | null {
  const trail = state.part(WriteTrail);
  const listed = trail.listed.value;
  const question = trail.question.value;
  if (!question) return null;
  const { value: list, error, busy } = trail.list.outcome.value;
  const [writes, index, chosen] = [trail.writes.value, trail.index.value, trail.chosen.value];
  const step = (by: 1 | -1): VNode => (
    <IconButton
      icon={by > 0 ? "previous" : "next"}
      label={by > 0 ? "Earlier write" : "Later write"}
      aria-disabled={!writes[index + by]}
      onClick={() => trail.choose(index + by)}
    />
  );
  return (
    <section class="why" aria-label="Why" aria-busy={busy}>
      <header>
        <h2>{nameOfSubject(question.subject)}</h2>
        {chosen && (
          <button
            type="button"
            class="small quiet"
            title={`Up to tick ${question.tick}`}
            aria-expanded={listed}
            onClick={() => {
              trail.listed.value = !listed;
            }}
          >
            {busy || list?.cut ? `${writes.length}+ writes` : counted(writes.length, "write")}
          </button>
        )}
        {step(1)}
        {step(-1)}
        <IconButton icon="close" label="Close this question" onClick={() => trail.close()} />
      </header>
      {list && chosen && (
        <p role="status">
          <bdi>{writeText(list, chosen)}</bdi>
        </p>
      )}
      {!chosen && busy && <Progress label="Looking back…" />}
      {!chosen && list && !busy && <p>Nothing that was recorded wrote it by tick {question.tick}.</p>}
      {error !== undefined && <ErrorText error={error} />}
      <Warnings warnings={list?.warnings ?? []} />
      {listed && chosen && (
        <TickList label="Writes" items={writes} current={index} onChoose={(at) => trail.choose(at)}>
          {WriteRow}
        </TickList>
      )}
    </section>
  );
}
