import { expect } from "vitest";
import { modelTally } from "../../support/cloud/tally.ts";
import { linesOf } from "../../support/ingest.ts";
import { readWithArrow, storedReport } from "../../support/parquet.ts";

const isSegment = (line) => line.header?.format === "tickreel-segment/2";
const addressOf = ({ header: { kind = "", producer = "", seq } }) => `${kind}/${producer}/${seq}`;

/** What the platform has told its callers, and the promises that follow from it. */
export class Ledger {
  /** By id. */
  sessions = new Map();
  #exports = [];
  /** Promises that were broken on the spot. */
  #broken = [];

  of(id: string) {
    // `sent` and `acknowledged` are by address. `pinned` holds from a keep's answer until an unkeep is sent.
    const fresh = {
      sent: new Map(),
      acknowledged: new Map(),
      pinned: false,
      deleteSent: false,
      deleted: false,
    };
    if (!this.sessions.has(id)) this.sessions.set(id, fresh);
    return this.sessions.get(id);
  }

  check(holds: boolean, promise: string) {
    if (!holds) this.#broken.push(promise);
  }

  /** Notes what `send` does with a segment or a track segment. It rejects unless that is acknowledged. */
  async ingest(piece, send) {
    const id = piece.header.session;
    const session = this.of(id);
    const wasDeleted = session.deleted;
    session.sent.set(addressOf(piece), piece);
    await send();
    this.check(!wasDeleted, `a deleted session returned: ${id} took a segment`);
    session.acknowledged.set(addressOf(piece), piece);
  }

  /** Gives the way to note a table that is asked for now. It must hold what has been acknowledged by now. */
  expectExport(id: string) {
    const known = [...this.of(id).acknowledged.values()].filter(isSegment).map(({ header }) => header);
    return (file: Uint8Array) => this.#exports.push({ id, known, file });
  }

  get exportCount() {
    return this.#exports.length;
  }

  #auditExport({ id, known, file }) {
    const sent = [...this.of(id).sent.values()].filter(isSegment).sort((a, b) => a.header.seq - b.header.seq);
    const model = modelTally(sent);
    const report = storedReport(file);
    const rows = new Map(readWithArrow(file).map(({ tick, mix }) => [tick, mix]));
    const wrong = [...rows].filter(([tick, mix]) => model.get(tick) !== mix);
    expect([wrong, report.divergences], `an export is wrong: ${id}`).toEqual([[], []]);

    const lastKnown = Math.max(...known.map(({ endTick }) => endTick), ...rows.keys());
    const missing = [...model.keys()].filter((tick) => tick <= lastKnown && !rows.has(tick));
    const isExplained = (tick) =>
      report.gaps.some(({ fromTick, toTick }) => fromTick <= tick && tick <= toTick);
    expect(
      missing.filter((tick) => !isExplained(tick)),
      `an export is wrong: ${id} lacks ticks`,
    ).toEqual([]);
    const isWhole = sent.at(-1).header.final === true && rows.size === model.size;
    if (report.faithful) expect(isWhole, `an export is wrong: ${id} is not whole, yet faithful`).toBe(true);
    if (isWhole && known.length === sent.length)
      expect(report.faithful, `an export is wrong: ${id}`).toBe(true);
  }

  /** For when the faults have ended and everything has settled. Gives the sessions that are left. */
  async audit(cloud, api, maxSessions: number) {
    expect(this.#broken).toEqual([]);
    const listed = new Map((await api.get("/sessions")).sessions.map((item) => [item.id, item]));
    for (const [id, { acknowledged, pinned, deleteSent, deleted }] of this.sessions) {
      const item = listed.get(id);
      if (!item) {
        const { error } = await api.get(`/sessions/${id}`);
        if (acknowledged.size > 0)
          expect(error?.message, `a segment was lost: all of ${id}`).toMatch("was deleted");
        expect(pinned && !deleteSent, `a kept session was swept: ${id}`).toBe(false);
        expect(cloud.bucket.keys(`sessions/${id}/`), `a deleted session left bytes: ${id}`).toEqual([]);
        continue;
      }
      expect(deleted, `a deleted session returned: ${id}`).toBe(false);
      const lines = linesOf(await api.bytes(`/sessions/${id}/recording`)).filter(({ header }) => header);
      expect(new Map(lines.map((line) => [addressOf(line), line])), `a segment was lost: ${id}`).toEqual(
        acknowledged,
      );
      const segments = lines.filter(isSegment);
      const inputs = segments.flatMap(({ cues }) => cues).filter(({ type }) => type === "input").length;
      expect(item, id).toMatchObject({
        segments: segments.length,
        inputs,
        complete: true,
        gaps: [],
        flags: segments.flatMap(({ log }) =>
          log.filter(({ kind }) => kind === "report").map(({ kind }) => ({ kind })),
        ),
      });
      this.expectExport(id)(await api.bytes(`/sessions/${id}/export.parquet`));
    }
    for (const each of this.#exports) this.#auditExport(each);

    const all = [...this.sessions.values()];
    const unasked = all.filter(({ acknowledged }) => acknowledged.size > 0).length;
    const floor = Math.min(maxSessions, unasked) - all.filter(({ deleteSent }) => deleteSent).length;
    expect(listed.size, "the sweep removed too much").toBeGreaterThanOrEqual(floor);
    const kept = [...listed.values()].filter(({ kept }) => kept).length;
    expect(listed.size, "the sweep removed too little").toBeLessThanOrEqual(Math.max(maxSessions, kept + 2));
    expect(
      cloud.database.rows("select id from jobs where id != 'purge' and error is null"),
      "a job never ran",
    ).toEqual([]);
    expect(cloud.violations).toEqual([]);
    return [...listed.values()];
  }
}
