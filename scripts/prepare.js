import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// npm also runs this when a game links to an installed copy, which is built already and has no build script.
if (existsSync(new URL("build.ts", import.meta.url)))
  execSync("tsx scripts/build.ts --types", { stdio: "inherit" });
