import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { TickreelError } from "../../room/errors.ts";
import { MAX_BUILD_BYTES, MB } from "../../room/limits.ts";

/** Base64 writes three bytes as four. */
const MAX_ASSET_BYTES = (MAX_BUILD_BYTES * 3) / 4;

/** The files under a folder, in base64, by their paths with forward slashes. Hidden ones, such as .DS_Store, are left out. */
export async function readAssets(
  folder: string,
  onRead: (path: string) => void,
): Promise<Record<string, string>> {
  const assets: [string, string][] = [];
  let bytes = 0;

  async function add(name: string): Promise<void> {
    const path = join(folder, name);
    const found = await stat(path);
    if (found.isDirectory()) {
      const children = (await readdir(path)).filter((child) => !child.startsWith("."));
      for (const child of children.sort()) await add(name ? `${name}/${child}` : child);
    } else if (found.isFile()) {
      onRead(path);
      bytes += found.size;
      if (bytes > MAX_ASSET_BYTES) {
        throw new TickreelError(
          "too-large",
          `with assets/${name}, the assets pass the ${MAX_ASSET_BYTES / MB} MB that a build can hold; host large ones elsewhere`,
        );
      }
      assets.push([name, await readFile(path, "base64")]);
    }
  }

  await add("");
  return Object.fromEntries(assets);
}
