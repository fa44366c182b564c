import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { PACKAGE_ROOT } from "../package-root.ts";

/** Where `wrangler dev` keeps its state too. */
export const DEFAULT_STATE = join(".wrangler", "state");

export const CHECKOUT_STATE = join(PACKAGE_ROOT, DEFAULT_STATE);

const WRANGLER_PORT = 8787;

/** The CLI's own files in a state folder, beside the runtime's. */
export function notesOf(state: string): string {
  return join(state, "tickreel");
}

/** The state folder that was named, else the nearest in use, looking upwards as git does, else a new one here. */
export function findState(named?: string): string {
  if (named) return resolve(named);
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    const state = join(folder, DEFAULT_STATE);
    if (existsSync(notesOf(state))) return state;
  }
  return resolve(DEFAULT_STATE);
}

/** The port of the last run, so that open tabs find their seats again. The checkout starts on wrangler's. */
export async function usualPortOf(state: string): Promise<number | undefined> {
  const last = Number(await readFile(join(notesOf(state), "port"), "utf8").catch(() => 0));
  return last || (state === CHECKOUT_STATE ? WRANGLER_PORT : undefined);
}

export function rememberPort(state: string, port: string): Promise<void> {
  return writeFile(join(notesOf(state), "port"), port);
}

export function randomToken(): string {
  return randomBytes(24).toString("hex");
}

/** The owner's token of a local platform, made on first use. In the checkout, it is the one that wrangler reads. */
export async function ownerTokenOf(state: string): Promise<string> {
  const file = join(state === CHECKOUT_STATE ? PACKAGE_ROOT : notesOf(state), ".dev.vars");
  const text = existsSync(file) ? await readFile(file, "utf8") : "";
  // Node's types leave the parsed variables as a bare `object`.
  const stored = parseEnv(text) as NodeJS.Dict<string>;
  const token = stored.TICKREEL_TOKEN || randomToken();
  const missing = Object.entries({ TICKREEL_TOKEN: token, TICKREEL_ACCESS: "local" })
    .filter(([name]) => !stored[name])
    .map(([name, value]) => `${name}=${value}\n`);
  if (missing.length === 0) return token;
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${text && "\n"}${missing.join("")}`, { mode: 0o600 });
  return token;
}
