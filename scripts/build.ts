import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { CHECKOUT_STATE, ownerTokenOf } from "../cli/platform/state.ts";
import { hashText } from "../room/hash.ts";
import type { Files } from "./bundles.ts";

const DIST = join(PACKAGE_ROOT, "dist");
const SOURCE_FOLDERS = [
  "analysis",
  "cli",
  "client",
  "durable-objects",
  "games",
  "migrations",
  "recorder",
  "room",
  "scripts",
  "testing",
  "web",
  "worker",
];

async function filesUnder(folder: string): Promise<string[]> {
  if (!existsSync(folder)) return [];
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** Differs whenever a source does. Wrangler, npx and vitest each ask for a build, and most find nothing to do. */
async function stampSources(): Promise<string> {
  const folders = await Promise.all(SOURCE_FOLDERS.map((name) => filesUnder(join(PACKAGE_ROOT, name))));
  // A game's folder may hold its own packages and its own state.
  const isSource = (file: string): boolean =>
    !/[\\/](node_modules[\\/]|\.)/.test(relative(PACKAGE_ROOT, file));
  const files = [...folders.flat().filter(isSource).sort(), join(PACKAGE_ROOT, "package.json")];
  const times = await Promise.all(files.map(async (file) => (await stat(file)).mtimeMs));
  return hashText(JSON.stringify([files, times]));
}

/** Leaves equal files alone: wrangler drops every socket at a write. */
async function write(folder: string, files: Files): Promise<void> {
  for (const [name, bytes] of files) {
    const path = join(folder, name);
    if (existsSync(path) && (await readFile(path)).equals(bytes)) continue;
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, Buffer.from(bytes), { fsync: false });
  }
}

/** Makes a folder of `dist/` hold these files and no others. */
async function fill(name: string, files: Files): Promise<void> {
  const folder = join(DIST, name);
  await write(folder, files);
  const wanted = new Set([...files.keys()].map((path) => join(folder, path)));
  for (const path of await filesUnder(folder)) if (!wanted.has(path)) await rm(path);
}

// Wrangler sets this, and reads `.dev.vars` once the build is done.
if (process.env.WRANGLER_COMMAND === "dev") await ownerTokenOf(CHECKOUT_STATE);

// Windows cannot run the script that `.env` names, and looks for this file in its place.
if (process.env.WRANGLER_COMMAND === "dev" && process.platform === "win32") {
  const { workerdPath } = await import("../cli/platform/miniflare.ts");
  await write(join(PACKAGE_ROOT, "scripts"), new Map([["workerd.exe", await readFile(workerdPath())]]));
}

const stamp = await stampSources();

/** Takes a step unless it was last taken on these very sources. */
async function unlessFresh(name: string, step: () => Promise<unknown>): Promise<void> {
  const file = join(DIST, `${name}.stamp`);
  const isFresh = async (): Promise<boolean> => existsSync(file) && (await readFile(file, "utf8")) === stamp;
  if (await isFresh()) return;
  await mkdir(DIST, { recursive: true });
  // Commands that start together would each remove the files that the others are writing.
  const unlock = await lock(file, {
    realpath: false,
    stale: 60_000,
    retries: { retries: 600, factor: 1, minTimeout: 200 },
  });
  try {
    if (await isFresh()) return;
    await step();
    await writeFileAtomic(file, stamp);
  } finally {
    await unlock();
  }
}

await unlessFresh("bundles", async () => {
  const { bundleGuest, bundleNode, bundlePublic, bundleWorker } = await import("./bundles.ts");
  const { buildEngine } = await import("./build-engine.ts");
  // The Worker imports the guest's script as text, and the example games are built on the engine.
  await write(DIST, await bundleGuest());
  await fill("engine", await buildEngine());
  await Promise.all([
    bundleNode().then((files) => fill("node", files)),
    bundleWorker().then((files) => fill("worker", files)),
    bundlePublic().then((files) => fill("public", files)),
  ]);
});

if (process.argv.includes("--types")) {
  await unlessFresh("types", async () => {
    await rm(join(DIST, "types"), { recursive: true, force: true });
    execSync("tsc -p scripts/tsconfig.types.json", { cwd: PACKAGE_ROOT, stdio: "inherit" });
    const { buildClientPackage } = await import("./client-package.ts");
    await buildClientPackage(join(DIST, "tickreel-client"), join(DIST, "types"));
  });
}
