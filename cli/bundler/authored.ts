import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { relative, sep } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { TickreelError } from "../../room/errors.ts";
import type { Script } from "../../room/sandbox/script.ts";
import { type Advice, bundle } from "./bundle.ts";
import { isAuthors, lineTable, readBundle } from "./line-table.ts";
import { restore } from "./restore.ts";

/** Files that a bundle inlines as data, whose bytes are no source to read. */
const CODE_FILE = /\.([cm]?[jt]sx?|json|txt)$/;

/** A game's or a view's modules in one script, which means what they meant. */
export interface Authored {
  script: Script;
  /** The author's name for each top-level variable that bundling renamed. */
  names: Record<string, string>;
  css: string | undefined;
  /** The text of the author's own files, by path. */
  source: Record<string, string>;
}

/** Refuses an author's file in another encoding, where esbuild would put U+FFFD for each letter that it cannot read. */
function onlyUtf8(dir: string): Plugin {
  return {
    name: "utf-8",
    setup(build) {
      build.onLoad({ filter: CODE_FILE, namespace: "file" }, async ({ path, with: { type } }) => {
        const file = relative(dir, path).replaceAll(sep, "/");
        if (type === "bytes" || !isAuthors(dir, file) || isUtf8(await readFile(path))) return undefined;
        return { errors: [{ text: `${file} is not UTF-8 text; save it as UTF-8` }] };
      });
    },
  };
}

/** Bundles an author's entry with all that it imports. */
export async function bundleAuthored(
  dir: string,
  options: BuildOptions,
  advice?: Advice[],
): Promise<Authored> {
  const plugins = [...(options.plugins ?? []), onlyUtf8(dir)];
  const bundled = await bundle(dir, { ...options, plugins, keepNames: true, sourcemap: "external" }, advice);
  const { script, texts } = readBundle(bundled);
  const own = (file: string): boolean => isAuthors(dir, file);
  const source = Object.fromEntries([...texts].filter(([file]) => own(file) && CODE_FILE.test(file)));
  try {
    return { ...restore(script, { texts, isAuthors: own }), css: bundled.css, source };
  } catch (cause) {
    // esbuild lets through what only sloppy mode allows, such as `with`, and the parser does not.
    if (!(cause instanceof SyntaxError && "pos" in cause)) throw cause;
    const problem = cause.message.replace(/ \(\d+:\d+\)$/, "");
    const message = `${script.placeOf(Number(cause.pos))}${problem}: a game and its dependencies run in strict mode`;
    throw new TickreelError("build-failed", message, { cause });
  }
}

/** The properties of a `DebugInfo`, as code. The script must start on the row after the last of it. */
export function debugInfoText(
  dir: string,
  entry: string,
  { script, names }: Pick<Authored, "script" | "names">,
): string {
  const { files, marks } = lineTable(dir, entry, script);
  const json = JSON.stringify;
  return `files: ${json(files)}, marks: ${json(marks)}, names: ${json(names)},\nanchor: () => new Error()`;
}
