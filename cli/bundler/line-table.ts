import { resolve } from "node:path";
import { decodedMappings, TraceMap } from "@jridgewell/trace-mapping";
import type { LineTable, Mark } from "../../room/engine/pinned/linkage.ts";
import { type Origin, Script } from "../../room/sandbox/script.ts";
import type { CodeMap } from "../../room/sandbox/source.ts";
import type { Bundle } from "./bundle.ts";
import { ENGINE_FOLDER } from "./engine.ts";

/** Whether a bundle's input is part of Tickreel itself. */
export function isTickreels(dir: string, file: string): boolean {
  return resolve(dir, file).startsWith(ENGINE_FOLDER);
}

/** Whether a bundle's input is code that the game's author wrote. */
export function isAuthors(dir: string, file: string): boolean {
  if (file === "<stdin>" || file.endsWith(".wasm")) return false;
  return !isTickreels(dir, file) && !file.split("/").includes("node_modules");
}

function rowStarts(code: string): number[] {
  return [0, ...Array.from(code.matchAll(/\n/g), ({ index }) => index + 1)];
}

/** A bundle as a script whose origins are those of its source map, and the text of each file in that map. */
export function readBundle({ code, sourceMap = "", rowsCut }: Bundle): {
  script: Script;
  texts: Map<string, string>;
} {
  const map = new TraceMap(sourceMap);
  const files = map.sources.map((source) => decodeURIComponent(source ?? ""));
  const starts = rowStarts(code);
  const origins = decodedMappings(map)
    .slice(rowsCut)
    .flatMap((segments, row) =>
      segments.map(([at, source = -1, line = 0, column = 0]): Origin => {
        return { offset: (starts[row] ?? 0) + at, file: files[source] ?? "", line: line + 1, column };
      }),
    );
  const texts = new Map(files.map((file, index) => [file, map.sourcesContent?.[index] ?? ""]));
  return { script: new Script(code, origins), texts };
}

/** A script's origins, cut down to where the author's lines begin and end. The script starts on row 1. */
export function lineTable(dir: string, entry: string, { code, origins }: Script): LineTable {
  const sources = new Set(origins.map(({ file }) => file));
  const files = [...new Set([entry, ...[...sources].filter((file) => isAuthors(dir, file))])];
  const fileNumbers = new Map(files.map((file, index) => [file, index]));
  const starts = rowStarts(code);
  const marks: Mark[] = [];
  let row = 0;
  for (const { offset, file, line } of origins) {
    while ((starts[row + 1] ?? Infinity) <= offset) row++;
    const number = fileNumbers.get(file);
    const place: [number?, number?] = number === undefined ? [] : [number, line];
    const [, , lastFile, lastLine] = marks.at(-1) ?? [];
    if (place[0] !== lastFile || place[1] !== lastLine)
      marks.push([row + 1, offset - (starts[row] ?? 0), ...place]);
  }
  marks.push([starts.length, 0]);
  return { files, marks };
}

/** The origins of a script that begins at `start` of a build's code, for probes. Data and dependencies have none. */
export function codeMap(dir: string, { code, origins }: Script, start: number): CodeMap {
  const sources = [...new Set(origins.map(({ file }) => file))];
  const files = sources.filter((file) => /\.[cm]?[jt]sx?$/.test(file) && isAuthors(dir, file));
  const fileNumbers = new Map(files.map((file, index) => [file, index]));
  const numbers: number[] = [];
  let last = { offset: 0, file: -1, line: 0 };
  for (const { offset, line, column, ...origin } of origins) {
    const file = fileNumbers.get(origin.file) ?? -1;
    if (file < 0 && last.file < 0) continue;
    const next = { offset, file, line: file < 0 ? last.line : line };
    numbers.push(offset - last.offset, file, next.line - last.line, file < 0 ? 0 : column);
    last = next;
  }
  return { start, end: start + code.length, files, origins: numbers };
}
