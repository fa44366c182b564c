import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { sourceMissing } from "../../analysis/probe/source.ts";
import type { Place } from "../../room/abi/simulation.ts";
import type { Source } from "../../room/sandbox/source.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Listing } from "./listing.tsx";
import { type Line, ProbeConsole } from "./probe-console.ts";
import { WhyCard } from "./why-card.tsx";
import { WriteTrail } from "./write-trail.ts";

function lineIn({ files }: Source, place: Place | undefined): Line | undefined {
  const { file, line } = place ?? {};
  return file && line && Object.hasOwn(files, file) ? { file, line } : undefined;
}

/** The file of the write on show or, with none, of a failure at this tick, until the reader chooses another. */
function Files({ state, source }: ToolProps & { source: Source }): VNode {
  const place = useComputed(() => {
    const trail = state.part(WriteTrail);
    if (trail.question.value) return trail.chosen.value;
    const { playing, shown } = state.player;
    return playing.value
      ? undefined
      : state.contents.value?.failures.find(({ tick }) => tick === shown.value.tick);
  }).value;
  const lit = useMemo(() => lineIn(source, place), [place]);
  const names = Object.keys(source.files);
  const [choice, choose] = useState(() => ({ file: state.part(ProbeConsole).at.peek()?.file, over: lit }));
  const wanted = lit && lit !== choice.over ? lit.file : (choice.file ?? lit?.file);
  const file = [wanted, "game.ts", "game.js"].find((name) => name && names.includes(name)) ?? names[0] ?? "";
  return (
    <>
      <div class="source-bar">
        <select
          aria-label="File"
          value={file}
          onChange={({ currentTarget }) => choose({ file: currentTarget.value, over: lit })}
        >
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <span class="muted">Click a line to probe it</span>
      </div>
      <Listing key={file} state={state} file={file} text={source.files[file] ?? ""} lit={lit} />
    </>
  );
}

/** The recorded source, with the answer to "why" over it and a probe in it. */
export function SourceTool({ state }: ToolProps): VNode {
  const { build } = state.replay.recording;
  return (
    <div class="source">
      <WhyCard state={state} />
      {build?.source ? (
        <Files state={state} source={build.source} />
      ) : (
        <ErrorNotice title="No source" error={sourceMissing(build)} />
      )}
    </div>
  );
}
