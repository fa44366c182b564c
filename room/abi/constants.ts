/* The values of the build interface that the engine needs. They stand apart from the schemas, so that no build holds zod. */

export const MAX_TICK_RATE = 240;

/** From least to most severe. */
export const SEVERITIES = ["debug", "info", "warning", "error"] as const;
