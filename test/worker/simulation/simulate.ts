import { expect, vi } from "vitest";
import { sleep } from "../../../worker/sleep.ts";
import { Cloud } from "../../support/cloud/cloud.ts";
import { publishTally, recordTally, tally } from "../../support/cloud/tally.ts";
import { moved, trackOf } from "../../support/ingest.ts";
import { Dice, injectFaults } from "./faults.ts";
import { HostedRoom } from "./hosted-room.ts";
import { Ledger } from "./ledger.ts";

const STORM_MS = 30_000;
const MAX_SESSIONS = 3;
/** Four ticks, which allows for a sandbox that is lost a few times in a row. */
const MAX_STALL_MS = 2000;
const recorded = await recordTally(40);

/** Plays, drops, resumes and leaves. */
async function player({ dice, until }, room) {
  let resume: string | undefined;
  while (Date.now() < until) {
    const socket = await room.connect(resume).catch(() => undefined);
    for (let left = socket?.resume ? dice.below(25) : 0; left > 0; left--) {
      await sleep(dice.below(1000));
      socket.send({ type: "input", input: { type: "add", n: dice.below(1000) } });
      const { status, tick } = socket.seat;
      if (dice.chance(0.2))
        socket.send({ type: "perf", session: status?.session, samples: [{ tick, frameMs: 16 }] });
    }
    const leaves = dice.chance(0.4);
    socket?.close(leaves ? 1000 : 1006);
    resume = leaves ? undefined : socket?.resume;
    await sleep(500 + dice.below(3000));
  }
}

/** Sends a session over HTTP: out of order, some of it twice at once, and each piece until it is answered. */
async function sender({ cloud, dice, ledger }, id) {
  await sleep(dice.below(STORM_MS / 2));
  const pieces = [...recorded.map((segment) => moved(segment, id, { startedAt: Date.now() })), trackOf(id)];
  async function send(piece) {
    await sleep(dice.below(STORM_MS / 3));
    const body = JSON.stringify({ game: "tally", room: "http", segment: piece });
    for (let status = 500; status >= 500; await sleep(500)) {
      status = 500;
      const post = async () => {
        ({ status } = await cloud.request("/sessions/ingest", { method: "POST", body }));
        if (status !== 200) throw new Error("not acknowledged");
      };
      await ledger.ingest(piece, post).catch(() => {});
      ledger.check([200, 410, 500].includes(status), `ingest answered ${status}`);
    }
  }
  await Promise.all([...pieces, dice.pick(pieces), dice.pick(pieces)].map(send));
}

/** Keeps, unkeeps, deletes, sweeps and exports, without waiting for one before the next. */
async function owner({ cloud, dice, ledger, until }) {
  const ask = (method, path) =>
    cloud.request(path, { method }).catch(() => new Response(null, { status: 500 }));
  const actions = {
    async keep(id, session) {
      if ((await ask("PUT", `/sessions/${id}/keep`)).ok) session.pinned = !session.unkeepSent;
    },
    async unkeep(id, session) {
      Object.assign(session, { pinned: false, unkeepSent: true });
      await ask("DELETE", `/sessions/${id}/keep`);
    },
    async delete(id, session) {
      session.deleteSent = true;
      if ((await ask("DELETE", `/sessions/${id}`)).ok) session.deleted = true;
    },
    sweep: () => ask("POST", "/sweep"),
    async export(id, { deleted }) {
      const note = ledger.expectExport(id);
      const response = await ask("GET", `/sessions/${id}/export.parquet`);
      ledger.check(!(deleted && response.ok), `a deleted session returned: ${id} was exported`);
      if (response.ok) note(new Uint8Array(await response.arrayBuffer()));
    },
  };
  const asked = [];
  while (Date.now() < until) {
    await sleep(dice.below(4000));
    const id = dice.pick([...ledger.sessions.keys()]);
    const action = dice.pick([
      "keep",
      "keep",
      "keep",
      "sweep",
      "sweep",
      "export",
      "export",
      "export",
      "export",
      "delete",
      "unkeep",
    ]);
    if (id) asked.push(actions[action](id, ledger.of(id)));
  }
  await Promise.all(asked);
}

async function restarter({ cloud, dice, until, counts }) {
  for (await sleep(dice.below(30_000)); Date.now() < until; await sleep(dice.below(30_000))) {
    cloud.restart();
    counts.restarts += 1;
  }
}

/** Runs one seed, and rejects if the platform breaks a promise. `plant` may put a bug in first. */
export async function simulate(seed: number, plant = (_cloud) => {}) {
  const dice = new Dice(seed);
  const cloud = new Cloud(tally);
  vi.spyOn(crypto, "getRandomValues").mockImplementation((array) => {
    for (const index of array.keys()) array[index] = dice.below(2 ** 32);
    return array;
  });
  try {
    const api = await publishTally(cloud);
    await api.call("PUT", "/games/tally/retention", { maxSessions: MAX_SESSIONS });
    plant(cloud);
    const ledger = new Ledger();
    const counts = { faults: 0, restarts: 0 };
    const world = { cloud, dice, ledger, counts, until: Date.now() + STORM_MS };
    const room = new HostedRoom(cloud, dice, "live", (piece, send) => ledger.ingest(piece, send));

    const calm = injectFaults(cloud, dice, counts);
    const senders = ["one", "two", "three"].map((id) => sender(world, id));
    await cloud.time.run(
      Promise.all([player(world, room), player(world, room), owner(world), restarter(world), ...senders]),
    );
    calm();

    await cloud.passWithCron(20 * 60_000, 2);
    await cloud.time.run(cloud.cron("17 3 * * *"));
    await cloud.passWithCron(3 * 3_600_000, 3);
    await ledger.audit(cloud, api, MAX_SESSIONS);
    expect(room.longestStallMs, "play stopped").toBeLessThanOrEqual(MAX_STALL_MS);
    expect(room.isForgotten, "the room still holds something").toBe(true);
    const acknowledged = [...ledger.sessions.values()].reduce((sum, each) => sum + each.acknowledged.size, 0);
    return { ...counts, acknowledged, sessions: ledger.sessions.size, exports: ledger.exportCount };
  } finally {
    cloud.close();
  }
}
