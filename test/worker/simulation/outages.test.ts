import { expect, test } from "vitest";
import { sleep } from "../../../worker/sleep.ts";
import { startCloud } from "../../support/cloud/tally.ts";
import { Dice } from "./faults.ts";
import { HostedRoom } from "./hosted-room.ts";

const OUTAGE_MS = 120_000;
/** The game ticks twice a second. */
const TICK_MS = 500;

/** A room with one player, on a platform whose D1, R2 and queue can all go down together. */
async function playing(mode: "fail" | "hang") {
  const { cloud, api } = await startCloud();
  const room = new HostedRoom(cloud, new Dice(1), "live");
  let upAt = 0;
  cloud.interfere = async (service, perform) => {
    if (["D1", "R2", "queue"].includes(service) && Date.now() < upAt) {
      if (mode === "fail") throw new Error(`${service} is down`);
      await sleep(upAt - Date.now());
    }
    return perform();
  };
  const game = {
    cloud,
    api,
    room,
    player: await cloud.time.run(room.connect()),
    inputs: 0,
    /** Takes the services down for two minutes from now. */
    fail: () => (upAt = Date.now() + OUTAGE_MS),
    act: (work) => cloud.time.run(room.use(work)),
    /** Presses a key every 10 s, and gives the ticks that the player was shown meanwhile. */
    async play(ms: number) {
      const { tick } = game.player.seat;
      for (let left = ms; left > 0; left -= 10_000, game.inputs++) {
        game.player.send({ type: "input", input: { type: "add", n: 1 } });
        await cloud.time.pass(10_000);
      }
      return game.player.seat.tick - tick;
    },
  };
  await game.play(10_000);
  return game;
}

/** Each begins an outage, and moves the room's life cycle while it lasts. */
const TRANSITIONS = {
  async "the hourly rollover"(game) {
    await game.play(3_560_000);
    game.fail();
    await game.play(60_000);
    expect(game.player.seat.status.session).not.toBe(game.first);
  },
  async "a pause, a step and a resume"({ fail, act }) {
    fail();
    for (const action of ["pause", "step", "resume"]) await act((room) => room.control({ action }));
  },
  async "a recovery after the runtime restarts"(game) {
    game.fail();
    game.cloud.restart();
    game.player = await game.cloud.time.run(game.room.connect(game.player.resume));
    expect(game.player.seat.status.session).toBe(game.first);
  },
  async "a join and a leave"({ fail, cloud, room }) {
    fail();
    const second = await cloud.time.run(room.connect());
    await cloud.time.pass(1000);
    expect(second.seat.status.players).toHaveLength(2);
    second.close(1000);
  },
  "a restart and a reload that must wait for D1"({ fail, room }) {
    fail();
    room.use((live) => live.reload()).catch(() => {});
    room.use((live) => live.control({ action: "restart" })).catch(() => {});
  },
};

test.each(Object.keys(TRANSITIONS).flatMap((name) => ["fail", "hang"].map((mode) => [name, mode])))(
  "play goes on through %s while D1 and R2 %s, and all of it is stored after the end",
  async (name, mode) => {
    const game = await playing(mode);
    const { cloud, api, room } = game;
    game.first = game.player.seat.status.session;
    await TRANSITIONS[name](game);
    await cloud.time.pass(TICK_MS);
    expect(await game.play(40_000)).toBe(40_000 / TICK_MS);

    game.player.close(1000);
    await cloud.passWithCron(20 * 60_000, 2);
    const { sessions } = await api.get("/sessions");
    expect(sessions.filter(({ complete }) => !complete)).toEqual([]);
    expect(sessions.reduce((sum, { inputs }) => sum + inputs, 0)).toBe(game.inputs);
    expect(room.isForgotten).toBe(true);
  },
);

test("with 16 players, 250 ms to D1 and 1 s to R2, the outbox does not grow and D1 has little to do", async () => {
  const { cloud } = await startCloud();
  const room = new HostedRoom(cloud, new Dice(1), "live");
  const players = [];
  while (players.length < 16) players.push(await cloud.time.run(room.connect()));
  await cloud.time.pass(1000);
  let puts = 0;
  cloud.interfere = async (service, perform) => {
    if (service === "R2") puts += 1;
    if (service === "D1" || service === "R2") await sleep(service === "D1" ? 250 : 1000);
    return perform();
  };
  cloud.database.history = [];
  let mostRows = 0;
  for (let seconds = 0; seconds < 300; seconds += 2) {
    for (const { send, seat } of players) {
      send({ type: "perf", session: seat.status.session, samples: [{ tick: seat.tick, frameMs: 16 }] });
    }
    await cloud.time.pass(2000);
    mostRows = Math.max(mostRows, room.outboxRows);
  }
  // One batch is six segments and the tracks. The segments since the last keyframe stay besides.
  expect(mostRows).toBeLessThanOrEqual(9);
  expect(puts).toBe(10);
  expect(cloud.database.history.length / 300).toBeLessThan(0.5);
  expect(cloud.database.rows("select count(*) as count from tracks")).toEqual([{ count: 16 }]);
});
