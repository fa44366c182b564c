import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import type { BuildInfo } from "../../room/sandbox/build.ts";

async function git(dir: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", ...args], {
    cwd: dir,
    maxBuffer: Infinity,
  });
  return stdout;
}

/**
 * The commit, or null where there is none. The tree is dirty if a tracked file has changed, or if one of the
 * build's `sources` is untracked: a recording saved beside the game does not make the next build another one.
 */
export async function gitStamp(dir: string, sources: Set<string>): Promise<BuildInfo["git"]> {
  try {
    const [commit, changes, untracked] = await Promise.all([
      git(dir, "rev-parse", "HEAD"),
      git(dir, "status", "--porcelain", "--untracked-files=no"),
      git(dir, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules"),
    ]);
    const dirty = changes !== "" || untracked.split("\0").some((file) => sources.has(resolve(dir, file)));
    return { commit: commit.trim(), dirty };
  } catch {
    return null;
  }
}
