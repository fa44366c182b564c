import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { install, run } from "./project.ts";
import { checkTickreel } from "./tickreel.ts";
import { checkContents, playAndRecord } from "./tickreel-client.ts";

/*
 * Installs both packages as a user would, from `npm pack` and from a git URL, and follows the quick start in each.
 * `tickreel`'s git URL is of the last commit. It needs the npm registry. `npm run check:package -- pack` tries only one.
 */

const CLIENT_FOLDER = join(PACKAGE_ROOT, "dist", "tickreel-client");
const scratch = mkdtempSync(join(tmpdir(), "tickreel package-"));

function tarballOf(folder: string): string {
  const printed = run(folder, "npm", "pack", "--silent", "--pack-destination", scratch);
  return join(scratch, printed.trim().split("\n").at(-1) ?? "");
}

/** npm installs only a repository's root, so the built folder becomes a repository, as the manual says. */
function repositoryOf(folder: string): string {
  const repository = join(scratch, "repository");
  cpSync(folder, repository, { recursive: true });
  const author = ["-c", "user.name=check", "-c", "user.email=check@example.com"];
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", "--all");
  run(repository, "git", ...author, "commit", "--quiet", "--message", "Add the package");
  return repository;
}

const gitUrl = (repository: string): string => `git+${pathToFileURL(repository)}`;

/** Each gives what to install for `tickreel` and for `tickreel-client`. */
const SOURCES: Record<string, () => [string, string]> = {
  pack: () => [tarballOf(PACKAGE_ROOT), tarballOf(CLIENT_FOLDER)],
  git: () => [gitUrl(PACKAGE_ROOT), gitUrl(repositoryOf(CLIENT_FOLDER))],
};

async function checkBoth(name: string, [tickreel, client]: [string, string]): Promise<void> {
  const [project, site] = [join(scratch, `from ${name}`), join(scratch, `client from ${name}`)];
  // A git URL is built as it is installed. A tarball must work where no install script may run.
  install(project, tickreel, name === "git" ? [] : ["--ignore-scripts"]);
  install(site, client, ["--ignore-scripts"]);
  let recording = "";
  await checkTickreel(project, (url) => {
    recording = playAndRecord(site, url);
  });
  const { rows } = JSON.parse(run(project, "npx", "--no", "tickreel", "export", recording, "--json"));
  assert.equal(rows, 90);
  checkContents(site, join(project, "My Game"));
}

try {
  run(PACKAGE_ROOT, "npm", "run", "--silent", "prepare");
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
    const source = SOURCES[name];
    assert(source, `expected pack or git, not ${name}`);
    console.log(`From ${name}:`);
    await checkBoth(name, source());
  }
  console.log("Both packages work as installed.");
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
