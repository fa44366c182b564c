import { setTimeout as sleep } from "node:timers/promises";
import pidusage from "pidusage";
import { randomName } from "../room/names.ts";
import { TICK_RATE } from "./games/gather/rules.ts";
import { median, type Row } from "./measure.ts";
import { bytesRead, type GameServer, type Player, startColyseus, startTickreel } from "./rooms/servers.ts";

const ROOMS = 10;
const PLAYERS_PER_ROOM = 4;
const INPUTS_PER_SECOND = 5;
const WARM_UP_MS = 10_000;
/** One batch's worth, so that a room's whole cycle of work is in it. */
const WINDOW_MS = 30_000;
/** Colyseus does the same work on every tick. */
const COLYSEUS_WINDOW_MS = 10_000;
const RUNS = 5;

interface Cost {
  cpuMsPerTick: number;
  bytesPerPlayerSecond: number;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

async function fill(server: GameServer): Promise<Player[]> {
  const players: Player[] = [];
  for (let count = 0; count < ROOMS; count++) {
    const room = randomName();
    for (let seat = 0; seat < PLAYERS_PER_ROOM; seat++) players.push(await server.join(room));
  }
  return players;
}

async function costOf(starting: Promise<GameServer>, windowMs = WINDOW_MS): Promise<Cost> {
  const server = await starting;
  let steering: NodeJS.Timeout | undefined;
  try {
    const players = await fill(server);
    let frames = 0;
    let turn = 0;
    for (const { socket } of players) socket.on("message", () => frames++);
    steering = setInterval(
      () => {
        const angle = Math.random() * 2 * Math.PI;
        players[turn++ % players.length]?.steer({ dx: Math.cos(angle), dy: Math.sin(angle) });
      },
      1000 / INPUTS_PER_SECOND / players.length,
    );

    const read = async (): Promise<{ cpuMs: number; bytes: number; ticks: number }> => ({
      ticks: frames / PLAYERS_PER_ROOM,
      bytes: sum(players.map(bytesRead)),
      cpuMs: sum(Object.values(await pidusage(server.pids)).map((usage) => usage?.ctime ?? 0)),
    });
    await sleep(WARM_UP_MS);
    const before = await read();
    await sleep(windowMs);
    const after = await read();
    // Counted by the frames that arrived, so that a server gains nothing by falling behind.
    const ticks = after.ticks - before.ticks;
    return {
      cpuMsPerTick: (after.cpuMs - before.cpuMs) / ticks,
      bytesPerPlayerSecond: ((after.bytes - before.bytes) / ticks / PLAYERS_PER_ROOM) * TICK_RATE,
    };
  } finally {
    clearInterval(steering);
    pidusage.clear();
    await server.close();
  }
}

function medianOf(costs: Cost[]): Cost {
  return {
    cpuMsPerTick: median(costs.map((cost) => cost.cpuMsPerTick)),
    bytesPerPlayerSecond: median(costs.map((cost) => cost.bytesPerPlayerSecond)),
  };
}

export async function* measure(): AsyncGenerator<Row> {
  const [ours, theirs]: [Cost[], Cost[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ours.push(await costOf(startTickreel()));
    theirs.push(await costOf(startColyseus(), COLYSEUS_WINDOW_MS));
  }
  const [on, colyseus] = [medianOf(ours), medianOf(theirs)];
  const off = await costOf(startTickreel("without-recording.ts"));
  const journaled = await costOf(startTickreel("without-ingest.ts"));
  const tick = {
    against: "recording off",
    baseline: off.cpuMsPerTick,
    unit: "ms",
    target: { atMost: 1.05 },
  } as const;
  yield { what: "A live tick's CPU, with journal and segments", ours: journaled.cpuMsPerTick, ...tick };
  yield { what: "A live tick's CPU, with ingest and local R2 and D1 too", ours: on.cpuMsPerTick, ...tick };

  const against = "Colyseus, recording nothing";
  yield {
    what: `A live tick's CPU, recorded, the median of ${RUNS} runs`,
    ours: on.cpuMsPerTick,
    against,
    baseline: colyseus.cpuMsPerTick,
    unit: "ms",
    target: { atMost: 1.9 },
  };
  yield {
    what: "Sent to a player in a second",
    ours: on.bytesPerPlayerSecond,
    against,
    baseline: colyseus.bytesPerPlayerSecond,
    unit: "bytes",
    target: { atMost: 1 },
  };
}
