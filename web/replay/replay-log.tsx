import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { filterLog } from "../../room/protocol/log.ts";
import { counted } from "../../room/units.ts";
import { LogList, NO_FILTERS } from "../log/log-list.tsx";
import { useAnswer } from "../use-answer.ts";
import { countUpTo } from "./by-tick.ts";
import type { ToolProps } from "./tools.tsx";

/** The log as it stood at the tick on show, from the chosen point of view. */
export function ReplayLog({ state }: ToolProps): VNode {
  const { player } = state;
  const log = state.log.value;
  const { tick } = player.shown.value;
  const [filters, setFilters] = useState(NO_FILTERS);
  const source = { parts: [log], tickRate: player.tickRate, dropped: 0 };
  const { value } = useAnswer(() => filterLog(source, { ...filters, tail: undefined }), [log, filters]);
  const { entries = [], kinds = [] } = value ?? {};
  const reached = countUpTo(entries, tick);
  // An unchanged element is not drawn again, and the tick changes far more often than the list.
  return useMemo(
    () => (
      <LogList
        rows={entries.slice(Math.max(0, reached - filters.tail), reached)}
        kinds={kinds}
        filters={filters}
        onFilter={setFilters}
        onSeek={(to) => player.visit(to)}
        footnote={`${counted(reached, "entry", "entries")} so far, ${(entries.length - reached).toLocaleString("en-US")} to come${player.viewer.value === null ? "" : ", as sent to this player"}`}
      />
    ),
    [value, reached, filters],
  );
}
