import { readFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { Plugin } from "esbuild";
import { messageOf } from "../../room/errors.ts";
import { hashBytes } from "../../room/hash.ts";

/** The factory's parameter that holds the compiled modules. */
export const WASM = "tickreelWasm";

/** JavaScript that exports what an instance of `module` does. Bundling drops it where only the default is imported. */
function instanceExports(module: WebAssembly.Module, sources: string[]): string[] {
  const imports = sources.map((source, index) => `${JSON.stringify(source)}: imports${index}`).join(", ");
  const names = WebAssembly.Module.exports(module)
    .map(({ name }) => name)
    .filter((name) => name !== "default");
  return [
    ...sources.map((source, index) => `import * as imports${index} from ${JSON.stringify(source)};`),
    `const instance = /* @__PURE__ */ new WebAssembly.Instance(compiled, { ${imports} });`,
    "const take = (name) => instance.exports[name];",
    ...names.map((name, index) => {
      const quoted = JSON.stringify(name);
      return `const export${index} = /* @__PURE__ */ take(${quoted}); export { export${index} as ${quoted} };`;
    }),
  ];
}

/**
 * Loads `.wasm` files into `collected`, by names taken from their contents. The default export is the compiled
 * module. If all that it imports are files beside it, the named exports are those of an instance.
 */
export function wasmImports(collected: Map<string, Buffer>): Plugin {
  return {
    name: "wasm",
    setup(build) {
      build.onLoad({ filter: /\.wasm$/ }, async ({ path }) => {
        const bytes = await readFile(path);
        let module: WebAssembly.Module;
        try {
          module = new WebAssembly.Module(bytes);
        } catch (error) {
          return { errors: [{ text: `${basename(path)} is not WebAssembly: ${messageOf(error)}` }] };
        }
        const name = await hashBytes(bytes);
        collected.set(name, bytes);

        const resolveDir = dirname(path);
        const sources = [...new Set(WebAssembly.Module.imports(module).map((wanted) => wanted.module))];
        const isFile = async (source: string): Promise<boolean> =>
          source.startsWith(".") &&
          (await build.resolve(source, { kind: "import-statement", resolveDir })).errors.length === 0;
        const linkable = (await Promise.all(sources.map(isFile))).every(Boolean);
        const lines = [
          `const compiled = ${WASM}["${name}"];`,
          "export default compiled;",
          ...(linkable ? instanceExports(module, sources) : []),
        ];
        return { contents: lines.join("\n"), loader: "js", resolveDir };
      });
    },
  };
}
