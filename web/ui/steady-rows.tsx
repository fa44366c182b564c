import type { RefObject, VNode } from "preact";
import { useReducer, useRef } from "preact/hooks";
import { counted } from "../../room/units.ts";

/** The reader is about to press something in the list. On a touch screen, `:hover` stays where the last tap was. */
const IN_USE = ":hover, :has(:focus-visible, dialog)";

interface SteadyRows<Item> {
  rows: Item[];
  /** For the element that holds the table. */
  list: RefObject<HTMLDivElement | null>;
  /** For the list's heading, which takes the focus when nothing nearer can. */
  heading: RefObject<HTMLHeadingElement | null>;
  /** The button that shows the latest rows, while some are held back. */
  catchUp: VNode | undefined;
  /** Shows what the reader has just done to a row. Without an item, it was deleted. */
  change(id: string, item?: Item): void;
}

/** The last button of the row after this one or, at the end, before it. */
function neighbourOf(list: HTMLElement | null, index: number): HTMLElement | undefined {
  const buttons = list?.querySelectorAll<HTMLElement>(".row-actions > button:last-of-type");
  return buttons?.[index + 1] ?? buttons?.[index - 1];
}

/**
 * The rows of a table that refreshes by itself. While it is in use they keep their places, and only their contents
 * change. Another `question`, such as a new filter, starts afresh. `noun` names one row.
 */
export function useSteadyRows<Item extends { id: string }>(
  latest: Item[],
  question: unknown,
  noun: string,
): SteadyRows<Item> {
  const list = useRef<HTMLDivElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const shown = useRef({ rows: latest, latest, question, deleted: new Set<string>() }).current;
  if (shown.latest !== latest) {
    const steady = shown.question === question && list.current?.matches(IN_USE);
    const byId = new Map(latest.map((item) => [item.id, item]));
    const kept = steady ? shown.rows.map((row) => byId.get(row.id) ?? row) : [];
    // Later rows join at the end, where they move nothing.
    const later = latest.slice(latest.findLastIndex((item) => kept.includes(item)) + 1);
    Object.assign(shown, { rows: [...kept, ...later], latest, question });
  }
  const show = (rows: Item[]): void => {
    shown.rows = rows;
    redraw();
  };
  const showLatest = (): void => {
    show(latest);
    heading.current?.focus();
  };
  const { rows } = shown;
  const arrivals = latest.filter(
    ({ id }) => !shown.deleted.has(id) && !rows.some((row) => row.id === id),
  ).length;
  return {
    rows,
    list,
    heading,
    catchUp:
      arrivals > 0 || rows.length > latest.length ? (
        <button type="button" class="small" onClick={showLatest}>
          {arrivals > 0 ? `Show ${counted(arrivals, `new ${noun}`)}` : "Update the list"}
        </button>
      ) : undefined,
    change(id, item) {
      if (!item) {
        shown.deleted.add(id);
        // The focus would go with the row.
        const index = shown.rows.findIndex((row) => row.id === id);
        (neighbourOf(list.current, index) ?? heading.current)?.focus({ preventScroll: true });
      }
      show(shown.rows.flatMap((row) => (row.id === id ? (item ?? []) : row)));
    },
  };
}
