import { expect } from "vitest";
import { sleep } from "../../../worker/sleep.ts";
import { Cloud } from "../../support/cloud/cloud.ts";
import { publishTally, recordTally, tally } from "../../support/cloud/tally.ts";
import { moved, trackOf } from "../../support/ingest.ts";
import { player, restarter } from "./actors.ts";
import { BuildLedger, SAVES } from "./builds.ts";
import { Dice, injectFaults } from "./faults.ts";
import { HostedRoom } from "./hosted-room.ts";
import { Ledger } from "./ledger.ts";
import { watchSweepOrder } from "./sweep-order.ts";

const STORM_MS = 30_000;
const MAX_SESSIONS = 3;
/** Four ticks, which allows for a sandbox that is lost a few times in a row. */
const MAX_STALL_MS = 2000;
const HOUR_MS = 3_600_000;

const played = await recordTally(40);
const unplayed = await recordTally(40, { inputs: false });
const report = { ...played[0].log[0], tick: 15, kind: "report", by: "room", facts: "{}" };
const reported = unplayed.with(1, { ...unplayed[1], log: [report] });
const RECORDINGS = [played, unplayed, reported];

/** Sends a session over HTTP, after its build: in batches that overlap and come out of order, each until it is answered. */
async function sender({ cloud, dice, ledger, builds }, id) {
  await sleep(dice.below(STORM_MS / 2));
  const save = dice.pick(SAVES);
  while (!(await builds.send(save))) await sleep(500);
  const header = { startedAt: Date.now(), build: save.info.hash };
  const pieces = [...dice.pick(RECORDINGS).map((segment) => moved(segment, id, header)), trackOf(id)];
  const batches = [[], [], []];
  for (const piece of [...pieces, dice.pick(pieces), dice.pick(pieces)]) dice.pick(batches).push(piece);
  async function send(batch) {
    await sleep(dice.below(STORM_MS / 3));
    const contents = batch.length === 1 ? { segment: batch[0] } : { segments: batch };
    const body = JSON.stringify({ game: "tally", room: "http", ...contents });
    for (let status = 500; status >= 500; await sleep(500)) {
      status = 500;
      let posting: Promise<void> | undefined;
      const post = async () => {
        ({ status } = await cloud.request("/sessions/ingest", { method: "POST", body }));
        if (status !== 200) throw new Error("not acknowledged");
      };
      await Promise.allSettled(batch.map((piece) => ledger.ingest(piece, () => (posting ??= post()))));
      ledger.check([200, 410, 500].includes(status), `ingest answered ${status}`);
    }
  }
  await Promise.all(batches.filter((batch) => batch.length > 0).map(send));
}

/** Publishes a save now and then, as the earlier ones come of age for the sweep. */
async function publisher({ cloud, dice, ledger, builds, until }) {
  for (await sleep(dice.below(25_000)); Date.now() < until; await sleep(dice.below(25_000))) {
    const save = dice.pick(SAVES);
    if (!(await builds.send(save))) continue;
    const body = JSON.stringify({ build: save.info.hash });
    const response = await cloud.request("/games/tally", { method: "PUT", body }).catch(() => undefined);
    ledger.check(response?.status !== 409, "a build was lost: it could not be published");
  }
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

let database: Cloud["database"] | undefined;

/** Runs one seed, and rejects if the platform breaks a promise. `plant` may put a bug in first. */
export async function simulate(seed: number, plant = (_cloud) => {}) {
  const dice = new Dice(seed);
  const cloud = new Cloud(tally, { database });
  database = cloud.database;
  cloud.replace(crypto, "getRandomValues", (array) => {
    for (const index of array.keys()) array[index] = dice.below(2 ** 32);
    return array;
  });
  try {
    const api = await publishTally(cloud);
    await api.call("PUT", "/games/tally/retention", { maxSessions: MAX_SESSIONS });
    for (const { info, bytes } of SAVES.slice(0, 2))
      await api.bytes(`/builds/${info.hash}`, { method: "PUT", body: bytes });
    await cloud.time.pass(HOUR_MS - dice.below(STORM_MS / 2));
    plant(cloud);
    const ledger = new Ledger();
    const builds = new BuildLedger(cloud);
    const counts = { faults: 0, restarts: 0, swept: 0 };
    watchSweepOrder(cloud, ledger, counts);
    const world = { cloud, dice, ledger, builds, counts, until: Date.now() + STORM_MS };
    const room = new HostedRoom(cloud, dice, "live", (piece, send) => ledger.ingest(piece, send));

    const calm = injectFaults(cloud, dice, counts);
    const senders = ["one", "two", "three"].map((id) => sender(world, id));
    await cloud.time.run(
      Promise.all([
        player(world, room),
        player(world, room),
        owner(world),
        publisher(world),
        restarter(world),
        ...senders,
      ]),
    );
    calm();

    await cloud.passWithCron(20 * 60_000, 2);
    await builds.auditNew();
    await cloud.time.run(cloud.cron("17 3 * * *"));
    await cloud.passWithCron(3 * HOUR_MS, 3);
    const sessions = await ledger.audit(cloud, api, MAX_SESSIONS);
    await builds.auditSettled(api, sessions);
    expect(room.longestStallMs, "play stopped").toBeLessThanOrEqual(MAX_STALL_MS);
    expect(room.isForgotten, "the room still holds something").toBe(true);
    const acknowledged = [...ledger.sessions.values()].reduce((sum, each) => sum + each.acknowledged.size, 0);
    return { ...counts, acknowledged, sessions: ledger.sessions.size, exports: ledger.exportCount };
  } finally {
    cloud.close({ keepDatabase: true });
  }
}
