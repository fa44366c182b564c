/** A whole number as one that is not negative, so that small ones of either sign stay small: 0, -1, 1 are 0, 1, 2. */
export function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

/** The inverse of `zigzag`. */
export function unzigzag(value: number): number {
  return value % 2 ? -(value + 1) / 2 : value / 2;
}
