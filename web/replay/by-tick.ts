/** How many items of a list in tick order are at or before `tick`. */
export function countUpTo(items: { tick: number }[], tick: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.tick ?? tick) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}
