import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { scratchFolder } from "./cli.ts";

/** A scratch folder that holds these files. */
export function folderWith(files: Record<string, string | Uint8Array>, folder = scratchFolder()) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** A game whose one system is `body`, which starts on line 4. It can leave a result in `world.globals.out`. */
export function gameSource(body = "", preamble = "") {
  return `import { defineGame, field } from "tickreel"; ${preamble}
export default defineGame({ name: "probe", tickRate: 10, entities: {}, globals: { out: field.json() },
  systems: { probe(world) {
${body}
  } } });`;
}

/** Builds such a game. */
export function buildProbe(body: string, preamble = "", files: Record<string, string | Uint8Array> = {}) {
  return buildGame(folderWith({ "game.ts": gameSource(body, preamble), ...files }));
}

/** Exports `next()`, which counts up from 1 in a global. */
export const COUNTER_WASM = Buffer.from(
  "0061736d010000000105016000017f030201000606017f0141000b070801046e65787400000a0d010b00230041016a240023000b",
  "hex",
);

/** Exports `spin()`, which never returns. */
export const SPINNING_WASM = Buffer.from(
  "0061736d0100000001040160000003020100070801047370696e00000a0901070003400c000b0b",
  "hex",
);
