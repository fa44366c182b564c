import { messageOf, TickreelError } from "../../room/errors.ts";
import { toPlainJson } from "../../room/exact-json.ts";

const PROGRESS_INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Control characters and direction overrides as visible escapes, so that a player's text cannot drive the terminal. */
export function escapeControls(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A command's result, for people. */
export function print(text = ""): void {
  process.stdout.write(`${escapeControls(text)}\n`);
}

/** A warning or a remark. It goes to stderr, so that it never mixes with `--json`. */
export function warn(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}${escapeControls(text)}\n`);
}

/** A command's result under `--json`. */
export function printJson(value: unknown): void {
  print(JSON.stringify(toPlainJson(value), null, 2));
}

/** What went wrong, on stderr; under `--json`, also on stdout in the shape that routes use. */
export function printError(error: unknown, json: boolean): void {
  const known = error instanceof TickreelError;
  const fromSystem = error instanceof Error && "syscall" in error;
  const explained = known || fromSystem || !(error instanceof Error);
  warn(`error: ${explained ? messageOf(error) : error.stack}`);
  if (json) printJson({ error: { code: known ? error.code : "internal", message: messageOf(error) } });
}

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
      process.stderr.write(CLEAR_LINE + escapeControls(text));
    },
    done() {
      if (shownAt > 0) process.stderr.write(CLEAR_LINE);
    },
  };
}
