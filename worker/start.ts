import { messageOf } from "../room/errors.ts";
import { EXAMPLES_INDEX, examplesSchema } from "../room/protocol/game.ts";
import { decodeBuild } from "../room/sandbox/build.ts";
import { decodeSource } from "../room/sandbox/source.ts";
import { type Env, runsLocally } from "./env.ts";
import { enqueueOverdue } from "./jobs/queue.ts";
import { sleep } from "./sleep.ts";
import { allGames, publishExample, unpublishExamples } from "./store/games.ts";
import { voidLeases } from "./store/jobs.ts";
import { migrate } from "./store/migrate.ts";
import { storeBuild, storeSource } from "./store/store-build.ts";

/** How long other requests leave the start to the one that began it. */
const PATIENCE_MS = 10_000;
const POLL_MS = 20;

/** How far each isolate's start has got. A shared promise would never settle if the request that made it were cancelled. */
const starts = new WeakMap<Env, { at: number; busyUntil: number; done: boolean }>();

async function fetchAsset(env: Env, path: string): Promise<Response> {
  const response = await env.ASSETS.fetch(new URL(path, "http://assets/"));
  if (!response.ok) throw new Error(`${path} is not among the assets`);
  return response;
}

async function readExample(env: Env, hash: string): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await (await fetchAsset(env, EXAMPLES_INDEX.replace("index", hash))).arrayBuffer());
}

async function publishExamples(env: Env): Promise<void> {
  if (!runsLocally(env) && env.TICKREEL_EXAMPLES !== "true") return unpublishExamples(env);
  const examples = examplesSchema.parse(await (await fetchAsset(env, EXAMPLES_INDEX)).json());
  const games = await allGames(env);
  for (const { game, build } of examples) {
    const current = games.find(({ slug }) => slug === game);
    if (current?.build === build || (current?.build && !current.example)) continue;
    const example = await decodeBuild(await readExample(env, build));
    await storeBuild(env, example);
    if (example.sourceHash)
      await storeSource(env, build, await decodeSource(await readExample(env, example.sourceHash)));
    await publishExample(env, game, build);
  }
}

/** What the first request after a start does: migrate, publish the examples, and take up unfinished jobs. */
export async function ensureStarted(env: Env): Promise<void> {
  const start = starts.get(env) ?? { at: Date.now(), busyUntil: 0, done: false };
  starts.set(env, start);
  while (Date.now() < start.busyUntil) await sleep(POLL_MS);
  if (start.done) return;
  start.busyUntil = Date.now() + PATIENCE_MS;
  try {
    await migrate(env);
    await publishExamples(env).catch((error) =>
      console.warn(`the examples were not published: ${messageOf(error)}`),
    );
    // Locally there is one runtime, so whatever held a lease before it is dead.
    if (runsLocally(env)) await voidLeases(env, start.at);
    await enqueueOverdue(env);
    start.done = true;
  } finally {
    start.busyUntil = 0;
  }
}
