#!/usr/bin/env node
import { existsSync } from "node:fs";

const cli = new URL("../dist/node/cli.js", import.meta.url);
if (!existsSync(cli)) {
  console.error(`error: Tickreel has not been built, as happens when npm may not run its prepare script.
In a clone, run npm run prepare. Elsewhere, allow that script, or install the file that npm pack makes.`);
  process.exit(1);
}
await import(cli.href);
