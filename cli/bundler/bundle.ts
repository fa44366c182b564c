import { type BuildFailure, type BuildOptions, build, type Message } from "esbuild";
import { IMPORT_WASM } from "../../room/engine/pinned/refuse.ts";
import { TickreelError } from "../../room/errors.ts";

/** The variable in which a bundle leaves its entry's exports. */
export const EXPORTS = "tickreelExports";

const MAX_ERRORS_SHOWN = 5;
const MAX_SHOWN_LINE_LENGTH = 200;

/** Words in one of esbuild's errors, and what the author can do about it. */
export type Advice = [words: string, advice: string];

const ADVICE: Advice[] = [
  ["Top-level await", `a game must load at once. If this awaits a library's init(), ${IMPORT_WASM}`],
  ['Could not resolve "node:', "games and views do not run in Node, so its modules are not there"],
  ['Could not resolve ".', "there is no such file"],
  [
    "Could not resolve",
    "if it is an npm package, install it in the game's folder; Node's own modules are not there",
  ],
];

export interface Bundle {
  code: string;
  css: string | undefined;
  sourceMap: string | undefined;
  /** Rows that the source map counts, but that were cut from the start of `code`. */
  rowsCut: number;
}

function explain({ text, location }: Message, known: Advice[]): string {
  const advice = known.find(([words]) => text.includes(words))?.[1];
  // The output format is none of the author's choosing.
  const problem = text.replace(/currently not supported with the "iife" output format/, "not supported");
  const message = advice ? `${problem}: ${advice}` : problem;
  if (!location || location.file === "<stdin>") return message;
  const { file, line, column, lineText } = location;
  const excerpt = lineText.length > MAX_SHOWN_LINE_LENGTH ? "" : `\n    ${lineText.trim()}`;
  return `${file}:${line}:${column + 1}: ${message}${excerpt}`;
}

function isBuildFailure(thrown: unknown): thrown is BuildFailure {
  return thrown instanceof Error && "errors" in thrown;
}

/** Bundles one entry into a script, in memory. Paths, in errors too, are relative to `dir`. */
export async function bundle(dir: string, options: BuildOptions, advice: Advice[] = []): Promise<Bundle> {
  try {
    const { outputFiles } = await build({
      platform: "browser",
      target: "es2022",
      legalComments: "none",
      ...options,
      define: { "process.env.NODE_ENV": '"production"', ...options.define },
      absWorkingDir: dir,
      outfile: "tickreel-bundle.js",
      bundle: true,
      format: "iife",
      globalName: EXPORTS,
      logLevel: "silent",
      write: false,
    });
    const output = (ending: string): string | undefined =>
      outputFiles.find(({ path }) => path.endsWith(ending))?.text;
    // Whether esbuild writes the directive depends on a tsconfig.json in any folder above.
    const [, directive = "", code = ""] = /^("use strict";\n?)?(.*)$/s.exec(output(".js") ?? "") ?? [];
    const rowsCut = directive.endsWith("\n") ? 1 : 0;
    return { code, rowsCut, css: output(".css"), sourceMap: output(".js.map") };
  } catch (cause) {
    if (!isBuildFailure(cause)) throw cause;
    const lines = cause.errors
      .slice(0, MAX_ERRORS_SHOWN)
      .map((error) => explain(error, [...advice, ...ADVICE]));
    if (cause.errors.length > lines.length) lines.push(`and ${cause.errors.length - lines.length} more`);
    throw new TickreelError("build-failed", lines.join("\n"), { cause });
  }
}
