import { join, resolve, sep } from "node:path";
import { decodedMappings, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Position } from "acorn";
import { type Linkage, type Mark, SCOPE_NAMES } from "../../room/engine/pinned/linkage.ts";
import { TickreelError } from "../../room/errors.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { type Bundle, bundle, EXPORTS, exportExpression } from "./bundle.ts";
import { ownTickreel, reportReads } from "./plugins.ts";
import { FUEL, REFUEL, type Rewritten, rewrite } from "./rewrite.ts";
import { WASM, wasmImports } from "./wasm.ts";

let engine: Promise<string> | undefined;

/** An expression whose value is `link`. The engine sits outside the factory, so all copies of a game share it. */
function engineCode(): Promise<string> {
  engine ??= bundle(PACKAGE_ROOT, {
    entryPoints: ["./room/engine/pinned/link.ts"],
    minify: true,
    // Node prints the whole line that an uncaught error came from.
    lineLimit: 200,
    tsconfigRaw: {},
  }).then((bundled) => exportExpression(bundled, "link"));
  return engine;
}

function isAuthors(dir: string, file: string): boolean {
  const inTickreel = resolve(dir, file).startsWith(join(PACKAGE_ROOT, "room", sep));
  return !inTickreel && !file.split("/").includes("node_modules") && !file.endsWith(".wasm");
}

/** The source map, cut down to where the author's lines begin and end. The bundle starts on the factory's row 1. */
function lineTable(
  dir: string,
  entry: string,
  { sourceMap = "", rowsCut }: Bundle,
  { columnOf }: Rewritten,
): Pick<Linkage, "files" | "marks"> {
  const map = new TraceMap(sourceMap);
  const sources = map.sources.map((source) => decodeURIComponent(source ?? ""));
  const files = [...new Set([entry, ...sources.filter((file) => isAuthors(dir, file))])];
  const fileNumbers = sources.map((file) => files.indexOf(file));
  const rows = decodedMappings(map).slice(rowsCut);
  const marks: Mark[] = [];
  rows.forEach((segments, row) => {
    for (const [column, source = -1, line = 0] of segments) {
      const file = fileNumbers[source] ?? -1;
      const origin: [number?, number?] = file < 0 ? [] : [file, line + 1];
      const [, , lastFile, lastLine] = marks.at(-1) ?? [];
      if (origin[0] !== lastFile || origin[1] !== lastLine)
        marks.push([row + 1, columnOf(row, column), ...origin]);
    }
  });
  marks.push([rows.length + 1, 0]);
  return { files, marks };
}

/** esbuild lets through what only sloppy mode allows, such as `with`; the parser that guards loops does not. */
function rewriteStrictly({ code, inputs, sourceMap = "", rowsCut }: Bundle): Rewritten {
  try {
    return rewrite(code, new Set(Object.keys(inputs)));
  } catch (cause) {
    if (!(cause instanceof SyntaxError && "loc" in cause)) throw cause;
    const at: Position = Object(cause.loc);
    const { source, line } = originalPositionFor(new TraceMap(sourceMap), { ...at, line: at.line + rowsCut });
    const where = source === null ? "" : `${decodeURIComponent(source)}:${line}: `;
    const problem = cause.message.replace(/ \(\d+:\d+\)$/, "");
    const message = `${where}${problem}: a game and its dependencies run in strict mode`;
    throw new TickreelError("build-failed", message, { cause });
  }
}

export interface GameCode {
  code: string;
  wasm: Record<string, string>;
}

/** A game's modules as a factory, linked to the engine. */
export async function bundleGame(
  dir: string,
  entry: string,
  onRead: (path: string) => void,
): Promise<GameCode> {
  const wasm = new Map<string, Buffer>();
  const [link, game] = await Promise.all([
    engineCode(),
    bundle(dir, {
      entryPoints: [`./${entry}`],
      // Lowered, `**` becomes a call to the pinned `Math.pow`.
      supported: { "exponent-operator": false },
      define: { eval: "tickreelEval" },
      sourcemap: "external",
      sourcesContent: false,
      plugins: [reportReads(onRead), ownTickreel, wasmImports(wasm)],
    }),
  ]);
  const rewritten = rewriteStrictly(game);
  const { files, marks } = lineTable(dir, entry, game, rewritten);
  const code = [
    `${link}({ files: ${JSON.stringify(files)}, marks: ${JSON.stringify(marks)},`,
    `anchor: () => new Error(), factory: (() => { "use strict"; return ({ ${SCOPE_NAMES.join(", ")} }, ${WASM}, ${REFUEL}) => { var ${FUEL} = 0;`,
    `${rewritten.code}return ${EXPORTS}; }; })() })`,
  ].join("\n");
  const names = [...wasm.keys()].sort();
  return {
    code,
    wasm: Object.fromEntries(names.map((name) => [name, wasm.get(name)?.toString("base64") ?? ""])),
  };
}
