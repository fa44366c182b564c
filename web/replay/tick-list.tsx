import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** As in the styles. */
const ROW_PIXELS = 24;
/** More than the tallest list shows at once. */
const DRAWN_ROWS = 16;

interface TickListProps<Item> {
  label: string;
  items: Item[];
  /** The index of the row that is lit, and kept in sight. */
  current: number;
  onChoose(index: number): void;
  children(item: Item): ComponentChildren;
}

/** A list with a line for each item, led by its tick. Only the rows in sight are drawn, so it may be very long. */
export function TickList<Item extends { tick: number }>({
  label,
  items,
  current,
  onChoose,
  children: draw,
}: TickListProps<Item>): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const list = holder.current;
    if (!list) return;
    const [y, room] = [current * ROW_PIXELS, list.clientHeight - ROW_PIXELS];
    if (y < list.scrollTop || y > list.scrollTop + room)
      list.scrollTop = y - Math.floor(room / 2 / ROW_PIXELS) * ROW_PIXELS;
    setTop(list.scrollTop);
  }, [current, items.length]);
  const first = Math.max(0, Math.floor(top / ROW_PIXELS) - 2);
  return (
    <div class="tick-list" ref={holder} onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}>
      <ol
        aria-label={label}
        style={{ height: `${items.length * ROW_PIXELS}px`, paddingTop: `${first * ROW_PIXELS}px` }}
      >
        {items.slice(first, first + DRAWN_ROWS).map((item, at) => (
          <li key={first + at}>
            <button type="button" aria-current={first + at === current} onClick={() => onChoose(first + at)}>
              <span class="muted">tick {item.tick}</span> {draw(item)}
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}
