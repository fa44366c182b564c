import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "../cli/package-root.ts";

/** The specifier of an import or export statement, or of an `import("…")` type. */
const SPECIFIER = /(?<=^(?:import|export)\b[^"';]*\bfrom ["']|\bimport\(["'])[^"']+/gm;

/** Not `node_modules`, which npm leaves out of a package. */
const LIBRARIES = "libraries/";

/** The declaration file that an import in the file at `path` names. */
function resolveImport(specifier: string, path: string): string {
  const module = specifier.startsWith(".")
    ? posix.join(posix.dirname(path), specifier)
    : LIBRARIES +
      fileURLToPath(import.meta.resolve(specifier))
        .replaceAll("\\", "/")
        .split("/node_modules/")
        .at(-1);
  return module.replace(/\.[jt]s$/, ".d.ts");
}

/**
 * The declarations that `entries` need, by path: those under `root`, and the libraries' that they import.
 * Every import is made relative, so that they need nothing installed.
 */
export async function gatherDeclarations(root: string, entries: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const paths = new Set(entries);
  for (const path of paths) {
    const file = path.startsWith(LIBRARIES)
      ? posix.join(PACKAGE_ROOT, "node_modules", path.slice(LIBRARIES.length))
      : posix.join(root, path);
    const relocate = (specifier: string): string => {
      if (isBuiltin(specifier)) return specifier;
      const target = resolveImport(specifier, path);
      paths.add(target);
      return `./${posix.relative(posix.dirname(path), target).replace(/\.d\.ts$/, ".js")}`;
    };
    texts.set(path, (await readFile(file, "utf8")).replace(SPECIFIER, relocate));
  }
  return texts;
}
