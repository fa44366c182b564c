import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DuckDBInstance } from "@duckdb/node-api";
import WebSocket from "ws";
import type { ServerMessage } from "../../room/protocol/socket.ts";
import { env, run } from "./project.ts";

/** Two seconds, so that the input has been journalled and `dev` has seen the session. */
const TICKS_TO_PLAY = 60;

const USES_EVERY_ENTRY_POINT = `
import { field, TickreelError } from "tickreel";
import { connect, TickreelError as FromClient } from "tickreel/client";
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
  // @ts-expect-error
  const f: string = connect;
  for (const entry of [a, b, c, d, e, f, httpSink]) expect(entry).toBeTypeOf("function");
  expect(FromTesting).toBe(TickreelError);
  expect(FromClient).toBe(TickreelError);
});
`;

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
async function playUnderDev(project: string, alsoPlay: (url: string) => void): Promise<void> {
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
    alsoPlay(url);
    await play(url);
  } finally {
    // A terminal signals the whole group.
    if (dev.pid && dev.exitCode === null) process.kill(-dev.pid, "SIGINT");
    await closed;
  }
  await assert.rejects(fetch(`${url}/health`), "the runtime outlived dev");
}

/** Follows the quick start in a project that has installed `tickreel`. `alsoPlay` gets the address of its `dev`. */
export async function checkTickreel(project: string, alsoPlay: (url: string) => void): Promise<void> {
  const shipped = readdirSync(join(project, "node_modules", "tickreel"));
  assert(!shipped.includes("test"), "the package ships tests");
  const tickreel = (...args: string[]): string => run(project, "npx", "--no", "tickreel", ...args);
  tickreel("init", "My Game");
  await playUnderDev(project, alsoPlay);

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
