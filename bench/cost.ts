import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { buildGame } from "../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { connect, type Room } from "../client/index.ts";
import { randomName } from "../room/names.ts";
import type { Row } from "./measure.ts";
import type { Counts } from "./rooms/counts.ts";
import { startTickreel, type TickreelServer } from "./rooms/servers.ts";

/** It predicts, so its clients send the most. */
const GAME = "sumo";
const PLAYERS = 4;
const INPUTS_PER_SECOND = 10;
const PICTURES_PER_SECOND = 60;
/** Play is counted over four batches, from halfway between two to halfway between two. */
const WINDOW_SECONDS = 120;
const MARGIN_SECONDS = 15;
const PLAY_SECONDS = WINDOW_SECONDS + 2 * MARGIN_SECONDS;
/**
 * What a session costs besides its play is counted this often in an hour: its start, end, stitch, check and deletion.
 * A session that lasts the hour starts and ends once, but is stitched four times.
 */
const SESSIONS_PER_HOUR = 4;
/** With nothing counted for this long, a session's jobs are done. */
const QUIET_MS = 4000;
const TARGET_DOLLARS = 0.018;
/** An object is billed at 128 MB, whatever it uses. */
const GB_SECONDS_PER_HOUR = 0.128 * 3600;

/** Cloudflare's list prices, in dollars for a million. */
const PRICES: [what: string, dollars: number, count: (hour: Counts) => number][] = [
  ["Durable Object GB-seconds", 12.5, () => GB_SECONDS_PER_HOUR],
  [
    "Durable Object requests, 20 socket messages to one",
    0.15,
    (hour) => hour.objectRequests + hour.socketMessages / 20,
  ],
  ["Durable Object rows written", 1, (hour) => hour.objectRows],
  ["Dynamic Worker requests", 0.3, (hour) => hour.sandboxRequests],
  ["R2 writes and lists", 4.5, (hour) => hour.r2Writes],
  ["R2 reads", 0.36, (hour) => hour.r2Reads],
  ["D1 rows written", 1, (hour) => hour.d1RowsWritten],
  ["D1 rows read", 0.001, (hour) => hour.d1RowsRead],
  ["Queue operations, three to a message", 0.4, (hour) => 3 * hour.queueMessages],
];

function combine(a: Counts, b: Counts, mix: (a: number, b: number) => number): Counts {
  const mixed = { ...a };
  // `Object.keys` forgets the type of the keys.
  for (const name of Object.keys(a) as (keyof Counts)[]) mixed[name] = mix(a[name], b[name]);
  return mixed;
}

const minus = (a: Counts, b: Counts): Counts => combine(a, b, (left, right) => left - right);
const readCounts = ({ platform }: TickreelServer): Promise<Counts> => platform.json("GET", "/counts");

async function countsOnceQuiet(server: TickreelServer): Promise<Counts> {
  for (let before = ""; ; await sleep(QUIET_MS)) {
    const counts = await readCounts(server);
    if (JSON.stringify(counts) === before) return counts;
    before = JSON.stringify(counts);
  }
}

/** Plays with the real client, which adds its pings, its timings and its track of what was seen to the inputs. */
async function play(room: Room): Promise<void> {
  const steer = (): void => room.send({ type: "steer", x: Math.random() - 0.5, y: Math.random() - 0.5 });
  const timers = [
    setInterval(steer, 1000 / INPUTS_PER_SECOND),
    setInterval(() => room.world(), 1000 / PICTURES_PER_SECOND),
  ];
  // A browser times its own frames.
  room.on("update", () =>
    room.measure({ tick: room.moment.tick, frameMs: 16 + 2 * Math.random(), drawMs: 2 * Math.random() }),
  );
  await sleep(PLAY_SECONDS * 1000);
  for (const timer of timers) clearInterval(timer);
  await room.leave();
}

/** What one session counts: in a window of its play, and in all, from its first join to its deletion. */
async function countSession(server: TickreelServer): Promise<{ window: Counts; all: Counts }> {
  const before = await countsOnceQuiet(server);
  const room = randomName();
  const players: Room[] = [];
  while (players.length < PLAYERS)
    players.push(await connect({ url: server.url, game: GAME, room, WebSocket }));
  const session = players[0]?.session;
  const countsAt = (seconds: number): Promise<Counts> => sleep(seconds * 1000).then(() => readCounts(server));
  const [from, to] = await Promise.all([
    countsAt(MARGIN_SECONDS),
    countsAt(MARGIN_SECONDS + WINDOW_SECONDS),
    ...players.map(play),
  ]);
  await countsOnceQuiet(server);
  await server.platform.json("DELETE", `/sessions/${session}`);
  return { window: minus(to, from), all: minus(await countsOnceQuiet(server), before) };
}

export async function* measure(): AsyncGenerator<Row> {
  const server = await startTickreel("with-counters.ts");
  try {
    await server.platform.publish(await buildGame(join(PACKAGE_ROOT, "games", GAME)));
    const { window, all } = await countSession(server);
    const hour = combine(window, all, (inWindow, inAll) => {
      const perSecond = inWindow / WINDOW_SECONDS;
      return perSecond * 3600 + SESSIONS_PER_HOUR * Math.max(0, inAll - perSecond * PLAY_SECONDS);
    });
    const dollars = {
      against: "the target for a room-hour",
      baseline: TARGET_DOLLARS,
      unit: "dollars",
    } as const;
    let total = 0;
    for (const [what, price, count] of PRICES) {
      const ours = (count(hour) * price) / 1e6;
      total += ours;
      yield { what: `${what}: ${Math.round(count(hour))} at $${price} a million`, ours, ...dollars };
    }
    const target = { atMost: 1 };
    yield { what: "A four-player room-hour", ours: total, ...dollars, target };
    const rate = { against: "2,000 rooms on one database", unit: "a second", target } as const;
    yield {
      what: "D1 transactions that write, in play",
      ours: window.d1Writes / WINDOW_SECONDS,
      baseline: 0.05,
      ...rate,
    };
    yield {
      what: "D1 statements, in play",
      ours: window.d1Statements / WINDOW_SECONDS,
      baseline: 0.5,
      ...rate,
    };
  } finally {
    await server.close();
  }
}
