const FIRST_MS = 100;
const LONGEST_MS = 10_000;

/** How long to wait after this many failures in a row. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_MS, FIRST_MS * 2 ** (failures - 1));
}
