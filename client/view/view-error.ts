import type { Place } from "../../room/abi/simulation.ts";
import type { DebugInfo } from "../../room/engine/pinned/linkage.ts";
import { placesOf, realMessage } from "../../room/engine/pinned/places.ts";

/** What a view threw, in its author's terms. `file` and `line` are those of the innermost frame that is the author's. */
export interface ViewError extends Place {
  message: string;
  /** One `at view.ts:12` a line, innermost first. It is the browser's own for a build that has no line table. */
  stack: string;
}

/** Describes what a view threw. `view` is the value of a build's `view` expression, which carries its line table. */
export function describeViewError(thrown: unknown, view: { debugInfo?: DebugInfo } | undefined): ViewError {
  const nowhere = { file: null, line: null };
  if (!(thrown instanceof Error)) return { message: String(thrown), stack: "", ...nowhere };
  const info = view?.debugInfo;
  if (!info) return { message: String(thrown), stack: thrown.stack ?? "", ...nowhere };
  const places = placesOf(thrown, info);
  return {
    message: `${thrown.name}: ${realMessage(thrown, info)}`,
    stack: places.map(({ file, line }) => `at ${file}:${line}`).join("\n"),
    ...(places[0] ?? nowhere),
  };
}
