import assert from "node:assert/strict";
import { once } from "node:events";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Zippable, zipSync } from "fflate";
import WebSocket from "ws";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { Platform } from "../../cli/platform/client.ts";
import { startPlatform } from "../../cli/platform/start.ts";
import type { Description } from "../../room/abi/description.ts";
import { parseExact } from "../../room/exact-json.ts";
import { Mirror } from "../../room/picture/mirror.ts";
import { EXAMPLES_INDEX } from "../../room/protocol/game.ts";
import type { ClientMessage, ServerMessage, Welcome } from "../../room/protocol/socket.ts";
import { leaveMatches, leaveSeenTrack, untilComplete } from "./players.ts";
import { type Row, rowsOf, saveRows } from "./rows.ts";

const TOKEN = "the-frozen-platforms-token";
const SAMPLE_TICKS = 30;
/** One segment has reached ingest by then, and the next is only in the room's journal. */
const TICKS = 240;
/** What a kill may cost. */
const LOST_TICKS = 30;

interface Witness {
  welcome: Welcome;
  rows: Row[];
  socket: WebSocket;
  send(message: ClientMessage): void;
}

/** Plays sumo against a bot for `TICKS`, and keeps some of the states that the room sends. */
async function play(url: string, description: Description, room: string): Promise<Witness> {
  const socket = new WebSocket(`${url.replace("http", "ws")}/games/sumo/rooms/${room}/socket?name=Ann`);
  const send = (message: ClientMessage): void => socket.send(JSON.stringify(message));
  const welcome: Welcome = JSON.parse(String((await once(socket, "message"))[0]));
  const mirror = new Mirror();
  const rows: Row[] = [];
  socket.on("message", (data) => {
    // The room's own messages need no check.
    const message = parseExact(String(data)) as ServerMessage;
    if (message.type !== "state") return;
    mirror.apply(message);
    if (mirror.tick % SAMPLE_TICKS !== 0) return;
    if (mirror.tick < TICKS - LOST_TICKS) rows.push(...rowsOf(description, mirror.tick, mirror.entities));
    send({ type: "input", input: { type: "steer", x: Math.cos(mirror.tick), y: Math.sin(mirror.tick) } });
  });
  const control = `/games/sumo/rooms/${room}/control`;
  await new Platform({ url, token: TOKEN }).json("POST", control, { json: { action: "add-bot" } });
  while (mirror.tick < TICKS) await sleep(10);
  return { welcome, rows, socket, send };
}

/** Leaves a session that has a flag, a track, a pin and a built table. */
async function finish(platform: Platform, { welcome: { session }, socket, send }: Witness): Promise<void> {
  const path = `/sessions/${session}`;
  send({ type: "perf", session, samples: [{ tick: 5, frameMs: 16.5, drawMs: 2, rttMs: 38 }] });
  send({ type: "report", text: "I fell through the floor" });
  socket.close(1000);
  await untilComplete(platform, session);
  await platform.json("PUT", `${path}/keep`);
  await platform.bytes(`${path}/export.parquet`);
}

/** A copy of the Worker that finds no example games, whose wasm would make up most of the archive. */
async function workerWithoutExamples(folder: string): Promise<string> {
  await cp(join(PACKAGE_ROOT, "dist", "worker"), folder, { recursive: true });
  const main = join(folder, "index.js");
  await writeFile(main, (await readFile(main, "utf8")).replace(EXAMPLES_INDEX, "none"));
  return main;
}

async function zipFolder(folder: string): Promise<Uint8Array> {
  const files: Zippable = {};
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    // SQLite rebuilds its shared-memory files.
    if (!entry.isFile() || entry.name.endsWith("-shm")) continue;
    const path = join(entry.parentPath, entry.name);
    const bytes = await readFile(path);
    assert(!bytes.includes(PACKAGE_ROOT) && !bytes.includes(folder), `${path} holds a path of this computer`);
    files[relative(folder, path).replaceAll(sep, "/")] = bytes;
  }
  return zipSync(files, { level: 9 });
}

/** A state folder with a finished session, a deleted one, a returning player, and a room that was killed in mid-play. */
export async function freezePlatform(folder: string): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "tickreel-freeze-"));
  const state = join(scratch, "state");
  const main = await workerWithoutExamples(join(scratch, "worker"));
  const onLog = (line: string): unknown => line.startsWith("the examples") || console.error(line);
  const { url, close } = await startPlatform({ state, main, token: TOKEN, onLog });
  try {
    const platform = new Platform({ url, token: TOKEN });
    const build = await buildGame(join(PACKAGE_ROOT, "games", "sumo"));
    const playIn = (room: string): Promise<Witness> => play(url, build.info.description, room);
    await platform.publish(build);
    await platform.json("PUT", "/games/sumo/retention", { json: { maxSessions: 7 } });

    const [finished, deleted] = await Promise.all([playIn("finished"), playIn("deleted")]);
    await Promise.all([finish(platform, finished), finish(platform, deleted)]);
    await platform.json("DELETE", `/sessions/${deleted.welcome.session}`);
    const matches = await leaveMatches(platform, url);
    const seen = await leaveSeenTrack(platform, url);
    const cutOff = await playIn("cut-off");
    const kept = {
      token: TOKEN,
      ingestToken: (await platform.json<{ token: string }>("POST", "/games/sumo/token")).token,
      retention: await platform.json("GET", "/games/sumo/retention"),
      finished: await platform.json("GET", `/sessions/${finished.welcome.session}`),
      deleted: deleted.welcome.session,
      matches,
      seen,
      cutOff: { ...cutOff.welcome, tick: TICKS - LOST_TICKS },
    };
    await close();

    await writeFile(join(folder, "platform.zip"), await zipFolder(state));
    await writeFile(join(folder, "platform.json"), `${JSON.stringify(kept, null, 2)}\n`);
    await saveRows(join(folder, "platform-finished.jsonl"), finished.rows);
    await saveRows(join(folder, "platform-cut-off.jsonl"), cutOff.rows);
  } finally {
    // It has closed already, unless a step failed.
    await close().catch(() => {});
    await rm(scratch, { recursive: true, force: true });
  }
}
