/* What the bundler writes into a build for `link` to read. A build holds both ends, so this is free to change. */

/** The globals that a game's factory shadows. Strict code cannot shadow `eval`, so the bundler renames it. */
export const SCOPE_NAMES = [
  ...(["Math", "Date", "Intl", "performance", "crypto", "structuredClone", "atob", "btoa"] as const),
  ...(["WebAssembly", "WeakRef", "FinalizationRegistry", "Function", "tickreelEval"] as const),
  ...(["setTimeout", "setInterval", "setImmediate", "requestAnimationFrame", "queueMicrotask"] as const),
  ...(["fetch", "WebSocket", "globalThis", "self", "global"] as const),
  ...(["window", "document", "navigator", "process", "Buffer", "require", "Temporal"] as const),
];

export type ScopeName = (typeof SCOPE_NAMES)[number];

/**
 * From this position in the factory's text until the next mark, the code came from that line of `files[file]`,
 * or, without those two, from a dependency. `row` and `column` count from 0, and `line` from 1.
 */
export type Mark = [row: number, column: number, file?: number, line?: number];

export interface Linkage {
  /** The author's own files, relative to the game's folder. The first is the entry. */
  files: string[];
  marks: Mark[];
  /** Written on the factory's first row, so that its stack shows where the host put the build's code. */
  anchor(): Error;
  /** Runs the game's modules, and gives the exports of its entry. Loops call `refuel` when their fuel runs out. */
  factory(
    scope: Record<ScopeName, unknown>,
    wasm: Record<string, WebAssembly.Module>,
    refuel: () => number,
  ): { default?: unknown } | undefined;
}
