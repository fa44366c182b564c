import type { Place } from "../../abi/simulation.ts";
import type { GameRuntime } from "../runtime.ts";
import type { Linkage } from "./linkage.ts";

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

/** Finds the author's file and line with no help from the host, which may have put the code anywhere. */
export function locator({ files, marks, anchor, factory }: Linkage): GameRuntime["locate"] {
  const [origin] = framesOf(anchor());

  function placeAt(row: number, column: number): Place | null {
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

  function placeOfError(error: Error): Place | null {
    for (const { script, row, column } of framesOf(error)) {
      const place = origin && script === origin.script && placeAt(row - origin.row, column);
      if (place) return place;
    }
    return null;
  }

  function placeOfFunction(source: string): Place | null {
    const text = String(factory);
    const offset = text.indexOf(source);
    if (offset < 0) return null;
    const rows = text.slice(0, offset).split("\n");
    return placeAt(rows.length - 1, rows.at(-1)?.length ?? 0);
  }

  return (from) => (typeof from === "function" ? placeOfFunction(String(from)) : placeOfError(from));
}
