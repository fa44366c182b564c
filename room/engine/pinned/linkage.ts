import type { LoopMeter } from "./loop-guard.ts";

/* What the bundler writes into a build for `link` to read. A build holds both ends, so this is free to change. */

/** The name by which a probe in a game's code calls `Ambient.probe`. */
export const PROBE = "tickreelProbe";

/** The globals that a game's factory shadows. Strict code cannot shadow `eval`, so the bundler renames it. */
export const SCOPE_NAMES = [
  ...(["Math", "Date", "Intl", "performance", "crypto", "structuredClone", "atob", "btoa"] as const),
  ...(["WebAssembly", "WeakRef", "FinalizationRegistry", "Function", "tickreelEval", PROBE] as const),
  ...(["setTimeout", "setInterval", "setImmediate", "requestAnimationFrame", "queueMicrotask"] as const),
  ...(["fetch", "WebSocket", "globalThis", "self", "global"] as const),
  ...(["window", "document", "navigator", "process", "Buffer", "require", "Temporal"] as const),
];

export type ScopeName = (typeof SCOPE_NAMES)[number];

/**
 * From this position in the bundled code until the next mark, the code came from that line of `files[file]`,
 * or, without those two, from a dependency. `row` and `column` count from 0, and `line` from 1.
 */
export type Mark = [row: number, column: number, file?: number, line?: number];

/** What turns a position in bundled code back into the author's file and line. It holds none of the source. */
export interface LineTable {
  /** The author's own files, relative to the game's folder. The first is the entry. */
  files: string[];
  marks: Mark[];
}

/** What a bundle carries so that its errors can be put in the author's terms. */
export interface DebugInfo extends LineTable {
  /** Written on row 0 of the marks, so that its stack shows where the host put the code. */
  anchor(): Error;
  /** By the name that the bundle gave a top-level variable or an import, the name that the author wrote. */
  names: Record<string, string>;
}

export interface Linkage extends DebugInfo {
  /** Runs the game's modules, and gives the exports of its entry. Its text starts on row 0. */
  factory(
    scope: Record<ScopeName, unknown>,
    wasm: Record<string, WebAssembly.Module>,
    meter: LoopMeter,
  ): { default?: unknown } | undefined;
}
