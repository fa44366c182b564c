/** A maze of `size` by `size` rooms with one way between any two, as rows of tiles. Rooms have odd coordinates. */
export function maze(size: number, seed: number): boolean[][] {
  const open = Array.from({ length: 2 * size + 1 }, () => Array<boolean>(2 * size + 1).fill(false));
  let state = seed;
  function dig(x: number, y: number): void {
    const ways = STEPS.slice();
    while (ways.length > 0) {
      state = (state * 48271) % 2147483647;
      for (const [dx, dy] of ways.splice(state % ways.length, 1)) {
        const [near, far] = [open[y + dy], open[y + 2 * dy]];
        if (!near || far?.[x + 2 * dx] !== false) continue;
        near[x + dx] = true;
        far[x + 2 * dx] = true;
        dig(x + 2 * dx, y + 2 * dy);
      }
    }
  }
  open[1]?.fill(true, 1, 2);
  dig(1, 1);
  return open;
}

/** East, south, west and north. */
export const STEPS: [number, number][] = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
