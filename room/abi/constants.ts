/* The values of the build interface that the engine needs. They stand apart from the schemas, so that no build holds zod. */

/** The most ticks in a second that a game may declare. */
export const MAX_TICK_RATE = 240;

/** Whether a recording holds the checksum of this tick, as it does once a second. */
export function isChecksumTick(tick: number, tickRate: number): boolean {
  return tick % Math.ceil(tickRate) === 0;
}

/** From least to most severe. */
export const SEVERITIES = ["debug", "info", "warning", "error"] as const;
