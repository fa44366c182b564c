import type { PredictorCode } from "../../room/sandbox/build.ts";

/** Tells the author which files have code that `predict` makes public. */
export function shippedFiles(game: string, { files }: PredictorCode): string {
  return `${game} predicts, so its players are sent code from ${files.join(", ")}.`;
}
