import { expect, onTestFinished } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { encodeBuild } from "../../../room/sandbox/build.ts";
import { input, join, plainSandbox, recordSession } from "../engine.ts";
import { apiOf } from "../ingest.ts";
import { Cloud } from "./cloud.ts";

/** One number that depends on every input, its order and its tick. */
export const tally = defineGame({
  name: "tally",
  tickRate: 2,
  keyframeSeconds: 10,
  reconnectSeconds: 5,
  entities: {},
  globals: { mix: field.int() },
  inputs: { add: { n: field.int() } },
  onInput(world, _player, { n }) {
    world.globals.mix = (world.globals.mix * 7 + n) % 99_991;
  },
  systems: {
    stir(world) {
      world.globals.mix = (world.globals.mix * 3 + world.tick) % 99_991;
    },
  },
});

/** The same rules with no engine: `mix` by tick, from a session's segments in order. */
export function modelTally(segments) {
  const [{ keyframe }] = segments;
  let { mix } = keyframe.globals;
  const byTick = new Map([[keyframe.tick, mix]]);
  const inputs = segments.flatMap(({ cues }) => cues).filter(({ type }) => type === "input");
  for (let tick = keyframe.tick + 1; tick <= segments.at(-1).header.endTick; tick++) {
    for (const cue of inputs) if (cue.tick === tick) mix = (mix * 7 + cue.input.n) % 99_991;
    mix = (mix * 3 + tick) % 99_991;
    byTick.set(tick, mix);
  }
  return byTick;
}

/** A build with the game's manifest. The simulated cloud runs the game itself, so it needs no code. */
export function buildOf(game) {
  const { hash: _, ...manifest } = plainSandbox(game).info;
  return encodeBuild({ manifest, code: "", wasm: {}, view: null, assets: {} });
}

export const build = await buildOf(tally);

/** Ten ticks to a segment, and a keyframe in every second one. */
export async function recordTally(ticks: number, { inputs = true } = {}) {
  const adds = Array.from({ length: inputs ? Math.floor(ticks / 7) : 0 }, (_, n) =>
    input(7 * n + 2, "a", { type: "add", n }),
  );
  return (await recordSession(plainSandbox(tally, build.info.hash), { ticks, cues: [join(1, "a"), ...adds] }))
    .segments;
}

export async function publishTally(cloud: Cloud, { info, bytes } = build) {
  const api = apiOf(cloud, "tally");
  await api.bytes(`/builds/${info.hash}`, { method: "PUT", body: bytes });
  await api.call("PUT", "/games/tally", { build: info.hash });
  return api;
}

/** A cloud for one test, which fails if it passes a limit of production. */
export async function startCloud(settings = {}) {
  const cloud = new Cloud(tally, settings);
  onTestFinished(() => {
    cloud.close();
    expect(cloud.violations).toEqual([]);
  });
  return { cloud, api: await publishTally(cloud) };
}
