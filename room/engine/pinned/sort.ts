type Compare = (a: unknown, b: unknown) => number;
type Sort = (this: unknown[], compare?: Compare) => unknown[];

/** Runs this short are quicker to sort by insertion. */
const SHORT_RUN = 8;

function insertionSort(items: unknown[], from: number, to: number, compare: Compare): void {
  for (let next = from + 1; next < to; next++) {
    const item = items[next];
    let slot = next;
    for (; slot > from && compare(item, items[slot - 1]) < 0; slot--) items[slot] = items[slot - 1];
    items[slot] = item;
  }
}

function mergeSort(items: unknown[], from: number, to: number, compare: Compare): void {
  if (to - from <= SHORT_RUN) {
    insertionSort(items, from, to, compare);
    return;
  }
  const middle = (from + to) >>> 1;
  mergeSort(items, from, middle, compare);
  mergeSort(items, middle, to, compare);
  const left = items.slice(from, middle);
  for (let slot = from, taken = 0, right = middle; taken < left.length; slot++) {
    items[slot] = right < to && compare(items[right], left[taken]) < 0 ? items[right++] : left[taken++];
  }
}

/**
 * A stable sort that always makes the same comparisons in the same order. Engines choose their own, which
 * shows as soon as a comparator is inconsistent or draws a random number.
 */
export function pinnedSort(native: Sort): Sort {
  return function sort(compare) {
    if (typeof compare !== "function") return native.call(this, compare);
    const items: unknown[] = [];
    let present = 0;
    for (let index = 0; index < this.length; index++) {
      const item = this[index];
      if (item !== undefined) items.push(item);
      if (item !== undefined || index in this) present++;
    }
    mergeSort(items, 0, items.length, compare);
    // As the standard has it, `undefined` follows the values, and holes come last.
    for (let index = 0; index < present; index++) this[index] = items[index];
    for (let index = present; index < this.length; index++) delete this[index];
    return this;
  };
}

/** `toSorted`, over the pinned `sort`. */
export function pinnedToSorted(copy: (items: unknown[]) => unknown[]): Sort {
  return function toSorted(compare) {
    return copy(this).sort(compare);
  };
}
