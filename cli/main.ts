import { Command, CommanderError } from "commander";
import { ENGINE_VERSION } from "../room/version.ts";
import { surviveStrayPromises } from "./sandbox/stray-promises.ts";
import { printError, printJson } from "./terminal/output.ts";

/** In the order of `--help`. Each is the file of that name under `commands/`. */
const COMMANDS = [
  ...["init", "dev", "record", "explore", "sessions", "bugs", "log", "room", "export", "sql"],
  ...["verify", "rerun", "why", "probe", "extract", "shrink", "check", "mcp"],
  ...[
    "import",
    "download",
    "link",
    "keep",
    "unkeep",
    "delete",
    "retention",
    "publish",
    "token",
    "webhook",
    "deploy",
  ],
];

const WRONG_USAGE = 2;

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

surviveStrayPromises();

const program = new Command("tickreel")
  .description(
    "Multiplayer game rooms that record every session, replay it exactly, and export it as Parquet.",
  )
  .version(ENGINE_VERSION)
  .showHelpAfterError("Add --help to see the usage and an example.")
  .exitOverride();

// Loading only the command that was asked for keeps the start quick.
const asked = COMMANDS.filter((name) => name === process.argv[2]);
for (const name of asked.length > 0 ? asked : COMMANDS) {
  const { register }: { register(program: Command): void } = await import(`./commands/${name}.ts`);
  register(program);
}

try {
  await program.parseAsync();
} catch (error) {
  const json = process.argv.includes("--json");
  if (!(error instanceof CommanderError)) {
    printError(error, json);
    process.exitCode = 1;
  } else if (error.exitCode !== 0) {
    // Commander has written it to stderr.
    if (json)
      printJson({ error: { code: "invalid-request", message: error.message.replace(/^error: /, "") } });
    process.exitCode = WRONG_USAGE;
  }
}
