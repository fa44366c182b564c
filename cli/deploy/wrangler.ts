import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { messageOf, TickreelError } from "../../room/errors.ts";

const WRANGLER = join(
  dirname(createRequire(import.meta.url).resolve("wrangler/package.json")),
  "bin",
  "wrangler.js",
);

/** No telemetry, and no check for updates. */
const QUIET = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
};

/** Runs wrangler in a folder, and gives what it printed. With no terminal, it asks no questions. */
export async function runWrangler(folder: string, args: string[], stdin = ""): Promise<string> {
  const running = promisify(execFile)(process.execPath, [WRANGLER, ...args], {
    cwd: folder,
    env: { ...process.env, ...QUIET },
  });
  running.child.stdin?.end(stdin);
  try {
    return stripVTControlCharacters((await running).stdout);
  } catch (cause) {
    const said =
      cause instanceof Error && "stderr" in cause && cause.stderr ? String(cause.stderr) : messageOf(cause);
    const message =
      `\`wrangler ${args.join(" ")}\` failed:\n\n${stripVTControlCharacters(said).trim()}\n\n` +
      "Deploying needs `npx wrangler login` or CLOUDFLARE_API_TOKEN, on the Workers Paid plan. It is safe to run again.";
    throw new TickreelError("unavailable", message, { cause });
  }
}
