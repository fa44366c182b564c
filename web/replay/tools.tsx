import type { VNode } from "preact";
import { Tabs } from "../ui/controls.tsx";
import { ErrorNotice, Progress } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import type { ReplayState } from "./replay-state.ts";

export interface ToolProps {
  state: ReplayState;
}

type Tool = (props: ToolProps) => VNode;

/**
 * The tabs of the panel, by title. Each is fetched when it is first opened, and drawn only while it is shown.
 * A tool keeps what should outlive that in `state.setting` or `state.part`, and marks the timeline with `state.setMarks`.
 */
const TOOLS: Record<string, () => Promise<Tool>> = {
  Entities: async () => (await import("./inspector.tsx")).Inspector,
  Log: async () => (await import("./replay-log.tsx")).ReplayLog,
  Source: async () => (await import("../source/source-tool.tsx")).SourceTool,
  Compare: async () => (await import("../compare/compare-tool.tsx")).CompareTool,
  Seen: async () => (await import("../seen/seen-tool.tsx")).SeenTool,
  SQL: async () => (await import("../sql/sql-tool.tsx")).SqlTool,
};

function LazyTool({ load, state }: ToolProps & { load(): Promise<Tool> }): VNode {
  const { value: Loaded, error } = useAnswer(load, [load]);
  if (Loaded) return <Loaded state={state} />;
  return error ? (
    <ErrorNotice title="Could not load this tool" error={error} />
  ) : (
    <Progress label="Loading…" />
  );
}

/** The panel beside the picture. The address names its open tool, as in `tool=log`. */
export function ToolPanel({ state }: ToolProps): VNode {
  const tool = state.setting("tool");
  const panes = Object.entries(TOOLS).map(([title, load]) => [
    title,
    <LazyTool key={title} load={load} state={state} />,
  ]);
  const choose = (title: string): void => {
    tool.value = title.toLowerCase();
  };
  return (
    <aside class="panel" aria-label="Details">
      <Tabs
        panes={Object.fromEntries(panes)}
        title={Object.keys(TOOLS).find((title) => title.toLowerCase() === tool.value)}
        onChoose={choose}
      />
    </aside>
  );
}
