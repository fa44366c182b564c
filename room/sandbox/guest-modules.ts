import { fromBase64 } from "@exodus/bytes/base64.js";
import type { Build } from "./build.ts";

/** The name of the sandbox Worker's entry module. */
export const GUEST_MAIN = "main.js";

/** The modules of a Worker that serves a build, the main one first: JavaScript as text, and wasm as bytes. */
export function guestModules(
  build: Build,
  guestScript: string,
): [name: string, contents: string | Uint8Array][] {
  const wasm = Object.entries(build.wasm);
  const main = [
    'import { guest } from "./guest.js";',
    'import load from "./game.js";',
    'import loadPredictor from "./predictor.js";',
    ...wasm.map((_, index) => `import wasm${index} from "./${index}.wasm";`),
    `const wasm = { ${wasm.map(([name], index) => `${JSON.stringify(name)}: wasm${index}`)} };`,
    "export default guest(() => load(wasm), loadPredictor && ((options) => loadPredictor(wasm, options)));",
  ];
  return [
    [GUEST_MAIN, main.join("\n")],
    ["guest.js", guestScript],
    ["game.js", `export default ${build.code};`],
    ["predictor.js", `export default ${build.predictor?.code};`],
    ...wasm.map(([, bytes], index): [string, Uint8Array] => [
      `${index}.wasm`,
      fromBase64(bytes, { padding: true }),
    ]),
  ];
}
