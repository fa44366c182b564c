import type { RefObject } from "preact";
import { useReducer, useRef } from "preact/hooks";
import type { SessionItem } from "../../room/protocol/session.ts";

/** The reader is about to press something in the list. On a touch screen, `:hover` stays where the last tap was. */
const IN_USE = ":hover, :has(:focus-visible, dialog)";

interface SteadyRows {
  rows: SessionItem[];
  /** Sessions that are held back, if the rows are not the latest page. */
  held: { arrivals: number } | undefined;
  /** Shows the latest page. */
  catchUp(): void;
  /** Shows what the reader has just done to a session. Without an item, it was deleted. */
  change(id: string, item?: SessionItem): void;
}

/**
 * The rows of a page that refreshes by itself. While the list is in use they keep their places, and only their
 * contents change. Another `question`, such as a new filter, starts afresh.
 */
export function useSteadyRows(
  latest: SessionItem[],
  question: unknown,
  list: RefObject<HTMLElement | null>,
): SteadyRows {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const shown = useRef({ rows: latest, latest, question, deleted: new Set<string>() }).current;
  if (shown.latest !== latest) {
    const steady = shown.question === question && list.current?.matches(IN_USE);
    const byId = new Map(latest.map((item) => [item.id, item]));
    const kept = steady ? shown.rows.map((row) => byId.get(row.id) ?? row) : [];
    // Older sessions join at the end, where they move nothing.
    const older = latest.slice(latest.findLastIndex((item) => kept.includes(item)) + 1);
    Object.assign(shown, { rows: [...kept, ...older], latest, question });
  }
  const show = (rows: SessionItem[]): void => {
    shown.rows = rows;
    redraw();
  };
  const { rows } = shown;
  const arrivals = latest.filter(
    ({ id }) => !shown.deleted.has(id) && !rows.some((row) => row.id === id),
  ).length;
  return {
    rows,
    held: arrivals > 0 || rows.length > latest.length ? { arrivals } : undefined,
    catchUp: () => show(latest),
    change(id, item) {
      if (!item) shown.deleted.add(id);
      show(shown.rows.flatMap((row) => (row.id === id ? (item ?? []) : row)));
    },
  };
}
