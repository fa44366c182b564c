import { expect } from "vitest";
import { encodeBuild } from "../../../room/sandbox/build.ts";
import { build } from "../../support/cloud/tally.ts";

const { hash: _, ...manifest } = build.info;
const file = (letter) => letter.repeat(300);

/** Saves of one game. All share their wasm, and every second one its assets. */
export const SAVES = await Promise.all(
  [0, 1, 2, 3].map((n) =>
    encodeBuild({
      manifest,
      code: `${n}`,
      view: null,
      wasm: { w: file("W") },
      assets: { a: file("AB"[n % 2]) },
    }),
  ),
);

/** The builds that the platform has said it stored, and the promises that follow. */
export class BuildLedger {
  #cloud;
  #acknowledged = new Set();

  constructor(cloud) {
    this.#cloud = cloud;
  }

  /** Says whether the platform acknowledged it. */
  async send(save) {
    const sending = this.#cloud.request(`/builds/${save.info.hash}`, { method: "PUT", body: save.bytes });
    const isStored = await sending.then(
      ({ ok }) => ok,
      () => false,
    );
    if (isStored) this.#acknowledged.add(save);
    return isStored;
  }

  async #expectWhole({ info, bytes }) {
    const response = await this.#cloud.fetch(`/builds/${info.hash}`).catch(() => undefined);
    const isWhole = response?.ok && Buffer.from(bytes).equals(Buffer.from(await response.arrayBuffer()));
    expect(isWhole, `a build was lost: ${info.hash}`).toBe(true);
  }

  /** Within the hour after they were sent. */
  async auditNew() {
    for (const save of this.#acknowledged) await this.#expectWhole(save);
  }

  /** For when everything has settled: the builds in use are whole, and nothing is left of any other. */
  async auditSettled(api, sessions) {
    const [{ build: current, builds }] = (await api.get("/games")).games;
    const used = new Set([current, ...sessions.map((item) => item.build)]);
    const saves = [build, ...SAVES].filter(({ info }) => used.has(info.hash));
    for (const save of saves) await this.#expectWhole(save);
    const { bucket } = this.#cloud;
    const bytes = [...bucket.keys("builds/"), ...bucket.keys("packs/")].reduce(
      (sum, key) => sum + bucket.objects.get(key).length,
      0,
    );
    expect(builds, "an unused build left bytes").toEqual({ count: used.size, bytes });
  }
}
