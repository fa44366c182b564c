import { readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { PACKAGE_ROOT } from "../package-root.ts";

/** Where Tickreel's own build leaves what goes into a game's: the engines, and the source that a game can import. */
export const ENGINE_FOLDER = join(PACKAGE_ROOT, "dist", "engine", sep);

/** The file that exports each engine's `link`. */
export const ENGINES = { game: "room/engine/pinned/link.ts", predictor: "room/engine/predict/link.ts" };

/** The source of each module that a game can import. */
export const IMPORTABLE: Record<string, string> = {
  tickreel: "room/engine/index.ts",
  "tickreel/view": "client/view/index.ts",
};

/** An expression whose value is an engine's `link`. */
export function engineCode(name: keyof typeof ENGINES): Promise<string> {
  return readFile(join(ENGINE_FOLDER, `${name}.txt`), "utf8");
}
