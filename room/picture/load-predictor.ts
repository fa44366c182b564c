import type { LoadPredictor, PredictorFactory } from "../abi/predictor.ts";

/** A build's predictors. Its code runs with the caller's own rights, and not before the first is asked for. */
export function predictorsOf({
  code,
  wasm,
}: {
  code: string;
  wasm: Record<string, string>;
}): PredictorFactory {
  let modules: Record<string, WebAssembly.Module> | undefined;
  return (options) => {
    modules ??= Object.fromEntries(
      Object.entries(wasm).map(([name, base64]) => [name, new WebAssembly.Module(fromBase64(base64))]),
    );
    // Engines give an eval's calls a script name in a stack only if it has one.
    // biome-ignore lint/security/noGlobalEval: the predictor is the game's code, which the caller has chosen to play.
    const load: LoadPredictor = globalThis.eval(`${code}\n//# sourceURL=predictor.js`);
    return load(modules, options);
  };
}

function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
