import type { CodeMap } from "../../room/sandbox/source.ts";
import { type Authored, bundleAuthored } from "./authored.ts";
import { engineCode } from "./engine.ts";
import { codeMap } from "./line-table.ts";
import { linkageText } from "./link.ts";
import { guardLoops } from "./loops.ts";
import { ownTickreel, reportReads } from "./plugins.ts";
import { wasmImports } from "./wasm.ts";

/** A game's modules, and their `code` as a factory that is linked to the engine. */
export interface GameCode extends Authored {
  code: string;
  /** The part of `code` that is the game, without the engine. */
  linkage: string;
  map: CodeMap;
  /** In base64, by the names that `code` asks for. */
  wasm: Record<string, string>;
}

export async function bundleGame(
  dir: string,
  entry: string,
  onRead: (path: string) => void,
): Promise<GameCode> {
  const wasm = new Map<string, Buffer>();
  const [link, game] = await Promise.all([
    engineCode("game"),
    bundleAuthored(dir, {
      entryPoints: [`./${entry}`],
      // Lowered, `**` becomes a call to the pinned `Math.pow`.
      supported: { "exponent-operator": false },
      define: { eval: "tickreelEval" },
      plugins: [reportReads(onRead), ownTickreel, wasmImports(wasm)],
    }),
  ]);
  const names = [...wasm.keys()].sort();
  const guarded = guardLoops(game.script);
  const linkage = linkageText(dir, entry, game, guarded);
  const code = `${link}(${linkage})`;
  return {
    ...game,
    code,
    linkage,
    map: codeMap(dir, guarded, code.lastIndexOf(guarded.code)),
    wasm: Object.fromEntries(names.map((name) => [name, wasm.get(name)?.toString("base64") ?? ""])),
  };
}
