import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { cutWarnings, type QueryResult } from "../../analysis/sql/query.ts";
import { SQL_TABLES } from "../../analysis/sql/text.ts";
import { completeButForGaps, fidelityWarnings } from "../../analysis/table/warnings.ts";
import { counted } from "../../room/units.ts";
import { focusTimeline } from "../replay/keys.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { Switch } from "../ui/controls.tsx";
import { ErrorText, Progress, Warnings } from "../ui/notice.tsx";
import { HeatMap } from "./heat-map.tsx";
import { readyQueries } from "./ready-queries.ts";
import { ResultPlot } from "./result-plot.tsx";
import { heatOf, MAX_MARKS, plotOf, tickColumn } from "./result-shape.ts";
import { ResultTable } from "./result-table.tsx";
import { SqlConsole } from "./sql-console.ts";

function Editor({ state }: ToolProps): VNode {
  const sql = state.part(SqlConsole);
  const { fromTick, toTick } = state.player.range;
  const ready = useMemo(
    () => readyQueries(state.replay.sandbox.info.description, toTick - fromTick),
    [state],
  );
  const start = (menu: HTMLSelectElement): void => {
    const chosen = ready[menu.selectedIndex - 1];
    if (!chosen) return;
    sql.draft.value = chosen.sql;
    sql.shownAs.value = chosen.shownAs;
    sql.marking.value = chosen.marked ? "on" : undefined;
    void sql.run();
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === "Escape") focusTimeline();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void sql.run();
  };
  const running = sql.progress.value !== undefined;
  return (
    <div class="sql-editor">
      <textarea
        aria-label="Query"
        placeholder="SELECT tick, kind, facts FROM events"
        spellcheck={false}
        autocapitalize="off"
        autocorrect="off"
        value={sql.draft.value}
        onInput={({ currentTarget }) => {
          sql.draft.value = currentTarget.value;
        }}
        onKeyDown={onKey}
      />
      <select
        aria-label="Ready queries"
        value={ready.find((query) => query.sql === sql.draft.value)?.title ?? ""}
        onChange={({ currentTarget }) => start(currentTarget)}
      >
        <option value="">Ready queries…</option>
        {ready.map(({ title }) => (
          <option key={title}>{title}</option>
        ))}
      </select>
      {running && (
        <button type="button" onClick={() => sql.stop()}>
          Stop
        </button>
      )}
      <button
        type="button"
        class="primary"
        title="Ctrl+Enter"
        disabled={!sql.draft.value.trim()}
        onClick={() => sql.run()}
      >
        Run
      </button>
    </div>
  );
}

function Result({ state, result, ms }: ToolProps & { result: QueryResult; ms: number }): VNode {
  const { shownAs, marking } = state.part(SqlConsole);
  const { player } = state;
  const drawn = useMemo(() => {
    // A picture of one row would only hide its numbers.
    const [plot, heat] = result.rows.length > 1 ? [plotOf(result), heatOf(result)] : [];
    return [
      { title: "Table", as: undefined, view: <ResultTable result={result} player={player} /> },
      { title: "Plot", as: "plot", view: plot && <ResultPlot plot={plot} player={player} /> },
      { title: "Heat map", as: "heat", view: heat && <HeatMap heat={heat} player={player} /> },
    ].filter(({ view }) => view);
  }, [result]);
  const shown = drawn.find(({ as }) => as === shownAs.value) ?? drawn[0];
  const hasTicks = useMemo(() => tickColumn(result) !== undefined, [result]);
  const marked = hasTicks && marking.value !== undefined;
  const check = state.check.value;
  const warnings = [
    ...cutWarnings(result),
    ...(check
      ? fidelityWarnings({ ...check, complete: completeButForGaps(state.replay.stream, check) })
      : []),
    ...(marked && result.rows.length > MAX_MARKS
      ? [`only the first ${counted(MAX_MARKS, "row")} are marked`]
      : []),
    ...(player.viewer.value === null ? [] : ["a query sees all the state, whatever the point of view"]),
  ];
  return (
    <>
      <div class="sql-bar">
        {drawn.length > 1 && (
          <fieldset class="segmented" aria-label="Show as">
            {drawn.map((choice) => (
              <button
                key={choice.title}
                type="button"
                aria-pressed={choice === shown}
                onClick={() => {
                  shownAs.value = choice.as;
                }}
              >
                {choice.title}
              </button>
            ))}
          </fieldset>
        )}
        <output class="muted" title={`Answered in ${Math.round(ms)} ms`}>
          {counted(result.rows.length, "row")}
        </output>
        {hasTicks && (
          <Switch
            label="On the timeline"
            on={marked}
            onChange={(on) => {
              marking.value = on ? "on" : undefined;
            }}
          />
        )}
      </div>
      <Warnings warnings={warnings} />
      {shown?.view}
    </>
  );
}

function Answer({ state }: ToolProps): VNode {
  const { progress, outcome } = state.part(SqlConsole);
  const { result, error, ms = 0 } = outcome.value;
  if (progress.value !== undefined) return <Progress label={progress.value} />;
  if (result) return <Result state={state} result={result} ms={ms} />;
  if (error !== undefined) return <ErrorText error={error} />;
  return (
    <p class="muted">
      Ask this session anything in DuckDB’s SQL. The tables are {SQL_TABLES.join(", ")}. A row with a{" "}
      <code>tick</code> takes you there.
    </p>
  );
}

/** SQL over the session on show. */
export function SqlTool({ state }: ToolProps): VNode {
  const tool = useRef<HTMLDivElement>(null);
  const outcome = state.part(SqlConsole).outcome.value;
  // On a phone, the editor leaves the answer too little of the panel.
  useEffect(() => void tool.current?.lastElementChild?.scrollIntoView({ block: "nearest" }), [outcome]);
  return (
    <div class="sql" ref={tool}>
      <Editor state={state} />
      <Answer state={state} />
    </div>
  );
}
