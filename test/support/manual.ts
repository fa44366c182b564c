import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";

/** Every page that a user reads, by its path in the repository. */
export const PAGES = [
  "README.md",
  "cli/starter/AGENTS.md",
  ...readdirSync(join(PACKAGE_ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export function readPage(page: string) {
  return readFileSync(join(PACKAGE_ROOT, page), "utf8");
}

/** A page's fenced samples whose language matches a pattern, in order. */
export function samplesOf(page: string, language: string) {
  const fence = new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, "gms");
  return Array.from(readPage(page).matchAll(fence), ([, sample]) => sample);
}

/** The words of a simple shell command, without its quotes or its comment. */
export function wordsOf(command: string) {
  const words = command.replace(/\s+#\s.*/, "").matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g);
  return Array.from(words, ([, double, single, bare]) => double ?? single ?? bare);
}
