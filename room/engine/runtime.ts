import type { Place } from "../abi/simulation.ts";
import type { Game } from "./game.ts";

/** What `Math.random` and the clocks answer inside one copy of a game. The engine keeps it current. */
export interface Ambient {
  random: () => number;
  /** Simulated milliseconds since tick 0. */
  now: () => number;
  /** The time of tick 0, in milliseconds since 1970. */
  startTime: number;
  /** Called by a probe that was put into the game's code. `read` is its expression, for those ticks. */
  probe?(read: () => unknown, fromTick: number, toTick: number): void;
}

/** How the engine reaches a game's code. The bundler supplies it. */
export interface GameRuntime {
  /** Runs a fresh copy of the game's modules, with fresh wasm instances, and gives the default export. */
  instantiate(ambient: Ambient): Game;
  /** Runs `work` with `sort` and the other locale- or engine-dependent methods pinned. Calls may nest. */
  pinned<T>(work: () => T): T;
  /** The innermost frame of an error's stack that is the author's own, or where a function of theirs is written. */
  locate(origin: Error | ((...args: never[]) => unknown)): Place | null;
  /** An error's message with the names that the author wrote, where bundling has changed them. */
  messageOf?(error: Error): string;
}
