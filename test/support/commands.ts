import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";

/** The CLI's real parser, with commands that do nothing. Wrong usage throws. */
export async function inertProgram() {
  const program = new Command("tickreel").exitOverride().configureOutput({ writeErr() {} });
  const folder = join(PACKAGE_ROOT, "cli", "commands");
  for (const name of readdirSync(folder).sort()) (await import(join(folder, name))).register(program);
  for (const command of program.commands) command.action(() => {});
  return program;
}
