import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import WebSocket from "ws";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import type { ServerMessage } from "../room/protocol/socket.ts";

/*
 * Installs the package as a user would, from `npm pack` and from the last commit's git URL, and follows the
 * quick start in each. It needs the npm registry. `npm run check:package -- pack` tries only one.
 */

/** Two seconds, so that the input has been journalled and `dev` has seen the session. */
const TICKS_TO_PLAY = 60;

const USES_EVERY_ENTRY_POINT = `
import { field, TickreelError } from "tickreel";
import { httpSink, observe } from "tickreel/recorder";
import { fileSink } from "tickreel/recorder/node";
import { openReplay, TickreelError as FromTesting } from "tickreel/testing";
import { defineView } from "tickreel/view";
import { expect, test } from "vitest";

test("every entry point loads, with its types", () => {
  // @ts-expect-error None of these is a string, unless its types were lost.
  const a: string = field.int;
  // @ts-expect-error
  const b: string = observe;
  // @ts-expect-error
  const c: string = fileSink;
  // @ts-expect-error
  const d: string = openReplay;
  // @ts-expect-error
  const e: string = defineView;
  for (const entry of [a, b, c, d, e, httpSink]) expect(entry).toBeTypeOf("function");
  expect(FromTesting).toBe(TickreelError);
});
`;

// What `npm run` set for this script would steer the npm commands in it.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TICKREEL_|npm_package_|npm_config_local_prefix)/.test(name),
  ),
);

function run(cwd: string, command: string, ...args: string[]): string {
  console.log(`  ${command} ${args.join(" ")}`);
  return execFileSync(command, args, { cwd, env, encoding: "utf8" });
}

async function play(url: string): Promise<void> {
  assert.match(await (await fetch(`${url}/play/my-game`)).text(), /<script/);
  const socket = new WebSocket(`${url.replace("http", "ws")}/games/my-game/rooms/first/socket?name=ann`);
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "input", input: { type: "steer", dx: 1 } }));
  for (;;) {
    const [data] = await once(socket, "message", { signal: AbortSignal.timeout(30_000) });
    const message: ServerMessage = JSON.parse(String(data));
    if (message.type === "state" && message.tick >= TICKS_TO_PLAY) return;
  }
}

/** Runs `dev`, plays in it, and presses Ctrl-C in mid-play. */
async function playUnderDev(project: string): Promise<void> {
  console.log("  npx tickreel dev, play, Ctrl-C");
  const dev = spawn("npx", ["--no", "tickreel", "dev", "My Game"], {
    cwd: project,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(dev, "close");
  let url: string | undefined;
  try {
    for await (const line of createInterface(dev.stdout)) {
      url = /running at (\S+)/.exec(line)?.[1];
      if (url) break;
    }
    dev.stdout.resume();
    assert(url, "dev printed no address");
    await play(url);
  } finally {
    // A terminal signals the whole group.
    if (dev.pid && dev.exitCode === null) process.kill(-dev.pid, "SIGINT");
    await closed;
  }
  await assert.rejects(fetch(`${url}/health`), "the runtime outlived dev");
}

async function checkInstall(project: string, spec: string): Promise<void> {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--no-audit", "--no-fund", spec);
  const tickreel = (...args: string[]): string => run(project, "npx", "--no", "tickreel", ...args);
  tickreel("init", "My Game");
  await playUnderDev(project);

  const { session, rows, faithful } = JSON.parse(tickreel("export", "--json"));
  assert.equal(faithful, true);
  const duckdb = await (
    await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" })
  ).connect();
  const table = join(project, ".tickreel", "exports", `${session}.state.parquet`);
  const counts = await duckdb.runAndReadAll("SELECT count(*)::INT, max(dx) FROM read_parquet($table)", {
    table,
  });
  assert.deepEqual(counts.getRows(), [[rows, 1]]);
  tickreel("deploy", "--dry-run");

  const game = join(project, "My Game");
  writeFileSync(join(game, "entry-points.test.ts"), USES_EVERY_ENTRY_POINT);
  run(game, "npm", "install", "--no-audit", "--no-fund");
  run(game, "npm", "test");
  run(game, "npm", "run", "typecheck");
}

const scratch = mkdtempSync(join(tmpdir(), "tickreel package-"));
const specs: Record<string, () => string> = {
  pack() {
    run(PACKAGE_ROOT, "npm", "pack", "--silent", "--pack-destination", scratch);
    return join(scratch, readdirSync(scratch).find((name) => name.endsWith(".tgz")) ?? "");
  },
  git: () => `git+${pathToFileURL(PACKAGE_ROOT)}`,
};
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(specs)) {
    const spec = specs[name];
    assert(spec, `expected pack or git, not ${name}`);
    console.log(`From ${name}:`);
    await checkInstall(join(scratch, `from ${name}`), spec());
  }
  console.log("The package works as installed.");
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
