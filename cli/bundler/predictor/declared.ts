import type { Game } from "../../../room/engine/game.ts";
import type { Linkage } from "../../../room/engine/pinned/linkage.ts";
import { pinnedRuntime } from "../../../room/engine/pinned/runtime.ts";
import { compileModules, evaluate } from "../../sandbox/node.ts";
import type { GameCode } from "../game-code.ts";
import { guardLoops } from "../loops.ts";

/** A function of a game's declaration. */
export interface DeclaredFunction {
  /** Such as "systems.referee". */
  label: string;
  /** Where it is written in the game's script. Several, if their text is the same. */
  offsets: number[];
}

/** What a game's declaration holds once its modules have run, however it was put together. */
export interface Declared {
  functions: DeclaredFunction[];
  /** The resources, and those of them that have `sync`. */
  resources: { all: string[]; synced: string[] };
}

/** Loads a game, to see where its hooks and systems come from. */
export function readDeclared({ script, linkage, wasm }: GameCode): Declared {
  const runtime = pinnedRuntime(evaluate<Linkage>(linkage), compileModules(wasm));
  const game: Game = runtime.instantiate({ random: Math.random, now: () => 0, startTime: 0 });
  const guarded = guardLoops(script);
  const keyAt = (from: typeof script, offset: number): string => {
    const origin = from.originAt(offset);
    return `${origin?.line}:${origin?.column}:${origin?.file}`;
  };
  const offsetByKey = new Map(
    script.origins.toReversed().map(({ offset }) => [keyAt(script, offset), offset]),
  );

  function offsetsOf(text: string): number[] {
    const offsets: number[] = [];
    for (let at = guarded.code.indexOf(text); at >= 0; at = guarded.code.indexOf(text, at + 1)) {
      // Its middle, since the origin of its first character may be that of what leads up to it.
      offsets.push(offsetByKey.get(keyAt(guarded, at + (text.length >> 1))) ?? 0);
    }
    return offsets;
  }

  const parts = [
    ...Object.entries(game),
    ...(["systems", "invariants"] as const).flatMap((group) =>
      Object.entries(game[group] ?? {}).map(([name, code]) => [`${group}.${name}`, code] as const),
    ),
  ];
  const resources = Object.keys(game.resources ?? {});
  return {
    functions: parts.flatMap(([label, code]) =>
      typeof code === "function" ? [{ label, offsets: offsetsOf(String(code)) }] : [],
    ),
    resources: { all: resources, synced: resources.filter((name) => game.resources?.[name]?.sync) },
  };
}
