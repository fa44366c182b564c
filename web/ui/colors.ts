/** Colours that are distinct and legible in both the light theme and the dark one. */
const SERIES = ["#3b82f6", "#0ea58a", "#c2599f", "#b58a00", "#8b6cf0", "#5d9b2f"] as const;

/** The colour of the nth line or kind in a chart. */
export function seriesColor(index: number): string {
  return SERIES[index % SERIES.length] ?? SERIES[0];
}
