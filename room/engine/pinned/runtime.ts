import { TickreelError } from "../../errors.ts";
import type { Game } from "../game.ts";
import type { Ambient, GameRuntime } from "../runtime.ts";
import type { Linkage } from "./linkage.ts";
import { LoopGuard } from "./loop-guard.ts";
import { withPinnedMethods } from "./methods.ts";
import { locator, realMessage } from "./places.ts";
import { pinnedScope } from "./scope.ts";

/** The engine's way into a bundled game. */
export function pinnedRuntime(linkage: Linkage, wasm: Record<string, WebAssembly.Module>): GameRuntime {
  const locate = locator(linkage);
  const guard = new LoopGuard(locate);
  let inside = false;

  function pinned<T>(work: () => T): T {
    if (inside) return work();
    inside = true;
    try {
      return guard.watch(() => withPinnedMethods(work));
    } finally {
      inside = false;
    }
  }

  function instantiate(ambient: Ambient): Game {
    const meter = guard.meter(() => ambient.now());
    const game = pinned(() => linkage.factory(pinnedScope(ambient), wasm, meter)?.default);
    // The engine checks the declaration itself.
    if (typeof game === "object" && game !== null) return game as Game;
    throw new TickreelError(
      "invalid-game",
      `${linkage.files[0]} does not export a game; write \`export default defineGame({ … })\``,
    );
  }

  return { instantiate, pinned, locate, messageOf: (error) => realMessage(error, linkage) };
}
