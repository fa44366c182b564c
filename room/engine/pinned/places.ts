import type { Place } from "../../abi/simulation.ts";
import type { GameRuntime } from "../runtime.ts";
import type { DebugInfo, LineTable, Linkage } from "./linkage.ts";

/** The end of a frame in V8 (`at f (script:1:2)`), SpiderMonkey and JavaScriptCore (`f@script:1:2`). */
const FRAME = /(?<![^\s(@])([^\s(@]*):(\d+):(\d+)\)?$/gm;

interface Frame {
  script: string | undefined;
  row: number;
  column: number;
}

function framesOf(error: Error): Frame[] {
  return Array.from(String(error.stack).matchAll(FRAME), ([, script, row, column]) => ({
    script,
    row: Number(row) - 1,
    column: Number(column) - 1,
  }));
}

function placeAt({ files, marks }: LineTable, row: number, column: number): Place | null {
  let after = marks.length;
  for (let before = 0; before < after; ) {
    const middle = (before + after) >>> 1;
    const [markRow = 0, markColumn = 0] = marks[middle] ?? [];
    if (markRow < row || (markRow === row && markColumn <= column)) before = middle + 1;
    else after = middle;
  }
  const [, , file, line] = marks[after - 1] ?? [];
  return file === undefined ? null : { file: files[file] ?? null, line: line ?? null };
}

/** The frames of an error's stack that are the author's own, innermost first, wherever the host has put the code. */
export function placesOf(error: Error, info: DebugInfo, [origin] = framesOf(info.anchor())): Place[] {
  return framesOf(error).flatMap(
    ({ script, row, column }) =>
      (origin && script === origin.script && placeAt(info, row - origin.row, column)) || [],
  );
}

/** An error's message, with the author's names wherever the JavaScript engine has quoted the bundle's. */
export function realMessage(error: Error, { names }: DebugInfo): string {
  const message = String(error.message);
  if (error.name !== "TypeError" && error.name !== "ReferenceError") return message;
  // The bundle calls an import from CommonJS as `(0, import_pad.left)(…)`.
  const quoted = /\(0 ?, ?(import_[\w$]+\.[\w$]+)\)|(?<![\w$.])(?:import_[\w$]+\.)?[\w$]+/g;
  return message.replace(quoted, (text, name = text) => (Object.hasOwn(names, name) && names[name]) || text);
}

/** Finds the author's file and line for an error, or for a function of the game's. */
export function locator(linkage: Linkage): GameRuntime["locate"] {
  const anchor = framesOf(linkage.anchor());

  function placeOfFunction(source: string): Place | null {
    const text = String(linkage.factory);
    const offset = text.indexOf(source);
    if (offset < 0) return null;
    const rows = text.slice(0, offset).split("\n");
    return placeAt(linkage, rows.length - 1, rows.at(-1)?.length ?? 0);
  }

  return (from) =>
    typeof from === "function" ? placeOfFunction(String(from)) : (placesOf(from, linkage, anchor)[0] ?? null);
}
