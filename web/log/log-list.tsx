import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { SEVERITIES } from "../../room/abi/constants.ts";
import type { LogQuery, LogRow } from "../../room/protocol/log.ts";
import { formatClock, formatFacts } from "../ui/format.ts";

const TAILS = [20, 200, 1000, 5000];
/** Nearer the end than this, the list follows new entries. */
const FOLLOW_PIXELS = 40;

export type LogFilters = Pick<LogQuery, "since" | "kind" | "severity"> & { tail: number };

export const NO_FILTERS: LogFilters = { tail: 200 };

interface FiltersProps {
  filters: LogFilters;
  kinds: string[];
  onFilter(filters: LogFilters): void;
}

function Filters({ filters, kinds: logged, onFilter }: FiltersProps): VNode {
  // The chosen kind stays in the menu when the log no longer has it, or the menu would claim to show all.
  const kinds = [...new Set([...logged, ...(filters.kind === undefined ? [] : [filters.kind])])];
  const change = (part: Partial<LogFilters>): void => onFilter({ ...filters, ...part });
  return (
    <div class="log-filters">
      <select
        aria-label="Kind"
        onChange={(event) => change({ kind: kinds[event.currentTarget.selectedIndex - 1] })}
      >
        <option selected={filters.kind === undefined}>All kinds</option>
        {kinds.map((kind) => (
          <option key={kind} selected={kind === filters.kind}>
            {kind}
          </option>
        ))}
      </select>
      <select
        aria-label="Least severity"
        value={filters.severity ?? "debug"}
        onChange={(event) => change({ severity: SEVERITIES[event.currentTarget.selectedIndex] })}
      >
        {SEVERITIES.map((severity) => (
          <option key={severity} value={severity}>
            {
              { debug: "All severities", info: "Info and up", warning: "Warnings and up", error: "Errors" }[
                severity
              ]
            }
          </option>
        ))}
      </select>
      <input
        type="number"
        min="0"
        step="any"
        aria-label="From second"
        placeholder="From second"
        defaultValue={filters.since?.toString()}
        onInput={(event) => change({ since: Math.max(0, event.currentTarget.valueAsNumber) || undefined })}
      />
      <select
        aria-label="Tail"
        value={filters.tail}
        onChange={(event) => change({ tail: Number(event.currentTarget.value) })}
      >
        {TAILS.map((tail) => (
          <option key={tail} value={tail}>
            Last {tail.toLocaleString("en")}
          </option>
        ))}
      </select>
    </div>
  );
}

function Row({ row, onSeek }: { row: LogRow; onSeek?(tick: number): void }): VNode {
  const time = formatClock(row.t);
  return (
    <li class={row.severity}>
      {onSeek ? (
        <button type="button" class="text" title={`Go to tick ${row.tick}`} onClick={() => onSeek(row.tick)}>
          {time}
        </button>
      ) : (
        <span class="muted" title={`tick ${row.tick}`}>
          {time}
        </span>
      )}
      <span>
        <strong title={`${row.severity}, from ${row.source}`}>{row.kind}</strong>{" "}
        {row.entity !== null && `#${row.entity} `}
        <span class="facts">{formatFacts(row.facts)}</span>
      </span>
    </li>
  );
}

interface LogListProps extends FiltersProps {
  rows: LogRow[];
  /** How much of the log this is. */
  footnote: string;
  onSeek?(tick: number): void;
}

/** A log under its filters, newest last. It follows new entries unless the reader has scrolled up. */
export function LogList({ rows, footnote, onSeek, ...filtering }: LogListProps): VNode {
  const list = useRef<HTMLOListElement>(null);
  const following = useRef(true);
  /** The list's size when it last followed. A scroll at another size is the browser's doing, as when a phone is turned. */
  const size = useRef("");
  const sizeNow = (): string => `${list.current?.clientWidth} ${list.current?.clientHeight}`;
  const follow = (): void => {
    size.current = sizeNow();
    if (following.current) list.current?.scrollTo(0, list.current.scrollHeight);
  };
  useLayoutEffect(follow, [rows]);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    if (list.current) resizes.observe(list.current);
    return () => resizes.disconnect();
  }, []);
  return (
    <div class="log">
      <Filters {...filtering} />
      <ol
        ref={list}
        aria-label="Log"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          if (size.current === sizeNow())
            following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PIXELS;
        }}
      >
        {rows.map((row) => (
          <Row row={row} onSeek={onSeek} />
        ))}
      </ol>
      <p class="muted">{footnote}</p>
    </div>
  );
}
