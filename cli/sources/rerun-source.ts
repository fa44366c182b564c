import { rerunInMemory } from "../../room/replay/rerun.ts";
import { printWarnings, startProgress } from "../terminal/output.ts";
import { loadOwnGame } from "./own-game.ts";
import { type Source, type SourceOptions, useSource } from "./source.ts";

/** A session with the build that plays it. */
export type Playable = Pick<Source, "stream" | "sandbox" | "build">;

/**
 * Runs `work` on a `<source>` or, given `--with`, on its rerun on that folder's code.
 * Of a session with gaps, the part that holds `tick` is rerun.
 */
export async function useSourceWith<T>(
  source: string,
  options: SourceOptions & { with?: string; tick?: number },
  work: (session: Playable) => Promise<T>,
): Promise<T> {
  if (options.with === undefined) return useSource(source, options, work);
  const { build, sandbox: other } = await loadOwnGame(options.with);
  const progress = startProgress();
  const { stream, warnings } = await useSource(source, options, ({ stream, sandbox }) => {
    progress.show(`Playing ${source} on ${options.with}`);
    return rerunInMemory({ stream, sandbox, other, tick: options.tick });
  }).finally(progress.done);
  printWarnings(warnings);
  return work({ stream, sandbox: other, build });
}
