import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { ENGINE_VERSION } from "../../room/version.ts";
import { freezePlatform } from "./platform.ts";
import { freezeExamples, freezeObserved } from "./recordings.ts";

/*
 * Stores what this release writes, beside the values that the live games had, for test/frozen.test.ts to open in
 * every later release. `npm run freeze -- DIR` writes somewhere else.
 */

const folder = resolve(process.argv[2] ?? join(PACKAGE_ROOT, "test", "fixtures", "frozen", ENGINE_VERSION));
assert(!existsSync(folder), `${folder} is frozen already; raise the package's version to add another`);
await mkdir(folder, { recursive: true });
await freezeExamples(folder);
await freezeObserved(folder);
await freezePlatform(folder);
console.log(`Wrote ${folder}`);
