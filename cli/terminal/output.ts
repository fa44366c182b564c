import { messageOf, TickreelError } from "../../room/errors.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import { joinLines, oneLine } from "../../room/one-line.ts";

const PROGRESS_INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

let progressShown = false;

function clearProgress(): void {
  if (progressShown) process.stderr.write(CLEAR_LINE);
  progressShown = false;
}

/** Prints a command's result. Each argument is exactly one line, so a player's text needs no care from the caller. */
export function print(...lines: string[]): void {
  clearProgress();
  process.stdout.write(`${joinLines(lines)}\n`);
}

/** Prints a warning or a remark, as `print` does. It goes to stderr, so that it never mixes with `--json`. */
export function warn(...lines: string[]): void {
  clearProgress();
  process.stderr.write(`${joinLines(lines)}\n`);
}

/** Prints each of a result's warnings on a line of its own. */
export function printWarnings(warnings: Iterable<string>): void {
  for (const warning of warnings) warn(`warning: ${warning}`);
}

/** Prints a command's result under `--json`. */
export function printJson(value: unknown): void {
  const lines = JSON.stringify(toPlainJson(value), null, 2).split("\n");
  process.stdout.write(`${joinLines(lines)}\n`);
}

/** Prints what went wrong, on stderr; under `--json`, also on stdout in the shape that routes use. */
export function printError(error: unknown, json: boolean): void {
  const code = error instanceof TickreelError ? error.code : "internal";
  const expected = error instanceof TickreelError || !(error instanceof Error) || "syscall" in error;
  const text = `error: ${expected ? messageOf(error) : error.stack}`;
  // What a game throws may quote a player. Tickreel's own messages may have several lines.
  warn(...(code === "game-fault" ? [text] : text.split("\n")));
  if (json) printJson({ error: { code, message: messageOf(error) } });
}

/** A line that shows how far a command has come. */
export interface Progress {
  show(text: string): void;
  done(): void;
}

/** One line that is rewritten as work goes on. It shows only on a terminal. */
export function startProgress(): Progress {
  let shownAt = 0;
  return {
    show(text) {
      if (!process.stderr.isTTY || Date.now() - shownAt < PROGRESS_INTERVAL_MS) return;
      shownAt = Date.now();
      progressShown = true;
      process.stderr.write(CLEAR_LINE + oneLine(text));
    },
    done: clearProgress,
  };
}
