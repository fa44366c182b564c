import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { QueryResult } from "../../analysis/sql/query.ts";
import type { ReplayPlayer } from "../replay/replay-player.ts";
import { formatExact } from "../ui/format.ts";
import { tickColumn } from "./result-shape.ts";

/** About how many cells are drawn at first, and with each press of the button. */
const PAGE_CELLS = 2000;
const PAGE_ROWS = 200;
const MAX_CELL_LENGTH = 2000;

function Cell({ value }: { value: unknown }): VNode {
  if (value === null) return <td class="muted">NULL</td>;
  const exact = formatExact(value);
  const text = exact.length > MAX_CELL_LENGTH ? `${exact.slice(0, MAX_CELL_LENGTH)}…` : exact;
  return <td title={text}>{text}</td>;
}

/** A result's rows. One with a tick seeks there. */
export function ResultTable({ result, player }: { result: QueryResult; player: ReplayPlayer }): VNode {
  const { columns, rows } = result;
  const page = Math.min(PAGE_ROWS, Math.ceil(PAGE_CELLS / columns.length));
  const [shown, setShown] = useState(page);
  const [chosen, choose] = useState<number>();
  const at = tickColumn(result);
  const drawRow = (row: unknown[], index: number): VNode => {
    const tick = at === undefined ? undefined : row[at];
    const seeks = typeof tick === "number" && Number.isFinite(tick);
    const seek = (): void => {
      choose(index);
      player.visit(Number(tick));
    };
    // The button is for the keyboard, and its click reaches the row.
    const tickCell = (
      <td>
        <button type="button" class="text" aria-label={`Go to tick ${tick}`}>
          {String(tick)}
        </button>
      </td>
    );
    return (
      <tr key={index} aria-current={index === chosen} onClick={seeks ? seek : undefined}>
        {row.map((value, column) => (seeks && column === at ? tickCell : <Cell value={value} />))}
      </tr>
    );
  };
  return (
    <div class="sql-rows">
      <table aria-label="Result">
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.slice(0, shown).map(drawRow)}</tbody>
      </table>
      {rows.length > shown && (
        <button type="button" class="small" onClick={() => setShown(shown + page)}>
          Show more rows
        </button>
      )}
    </div>
  );
}
