import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { basename, join, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { TickreelError } from "../../room/errors.ts";
import { NAME_PATTERN } from "../../room/names.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { type JsonOption, withExamples, withJson } from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

const STARTER = join(PACKAGE_ROOT, "cli", "starter");

/** A folder's name as a game's: "Café Rush" is "cafe-rush". */
function slugOf(name: string): string {
  const words =
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join("-").slice(0, 64);
  return NAME_PATTERN.test(slug) ? slug : "my-game";
}

/** These are written here, since npm leaves some of them out of a package and tools would obey the others in place. */
async function projectFiles(folder: string, slug: string): Promise<Record<string, string>> {
  const { devDependencies: versions } = JSON.parse(
    await readFile(join(PACKAGE_ROOT, "package.json"), "utf8"),
  );
  const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    "package.json": json({
      name: slug,
      private: true,
      type: "module",
      scripts: { start: "tickreel dev", test: "vitest run", typecheck: "tsc" },
      devDependencies: {
        "@types/node": versions["@types/node"],
        // The copy that is running, wherever it was installed from.
        tickreel: `file:${relative(await realpath(folder), PACKAGE_ROOT).replaceAll(sep, "/")}`,
        typescript: versions.typescript,
        vitest: versions.vitest,
      },
    }),
    "tsconfig.json": json({
      compilerOptions: {
        target: "es2023",
        module: "preserve",
        types: ["node"],
        allowImportingTsExtensions: true,
        strict: true,
        skipLibCheck: true,
        noEmit: true,
      },
    }),
    "vitest.config.ts":
      "// Without this file, vitest would use the settings of a project above this folder.\nexport default {};\n",
    ".mcp.json": json({ mcpServers: { tickreel: { command: "npx", args: ["--no", "tickreel", "mcp"] } } }),
    ".gitignore": "node_modules\n.wrangler\n.tickreel\n",
  };
}

async function init(folder: string, options: JsonOption): Promise<void> {
  const [inTheWay] = existsSync(folder) ? (await readdir(folder)).filter((name) => name !== ".git") : [];
  if (inTheWay) {
    throw new TickreelError("conflict", `${folder} is not empty (it holds ${inTheWay}); name a new folder`);
  }
  const game = slugOf(basename(resolve(folder)));
  await mkdir(folder, { recursive: true });
  const files = await projectFiles(folder, game);
  for (const name of await readdir(STARTER)) {
    files[name] = (await readFile(join(STARTER, name), "utf8")).replace('name: "starter"', `name: "${game}"`);
  }
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
  if (options.json) return printJson({ game, folder: resolve(folder), files: Object.keys(files).sort() });
  const path = shellWord(folder);
  print(
    `Made the game ${game} in ${folder}.`,
    "",
    `  Play it   npx tickreel dev ${path}`,
    `  Test it   cd ${path} && npm install && npm test`,
    "",
    "game.ts has the rules and view.ts draws them. AGENTS.md shows a coding agent around.",
  );
}

export function register(program: Command): void {
  const command = program
    .command("init")
    .description("Make a small, playable game to start from")
    .argument("<dir>", "a new folder; the game takes its name");
  withExamples(withJson(command), "init my-game").action(init);
}
