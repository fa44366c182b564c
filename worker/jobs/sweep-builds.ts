import { counted } from "../../room/units.ts";
import type { Env } from "../env.ts";
import { buildsOfLiveRooms } from "../rooms/live-rooms.ts";
import { isBuildDamage, loadBuild } from "../store/builds.ts";
import { allGames } from "../store/games.ts";
import { REPLACED_OBJECTS_MS, writeBuild } from "../store/store-build.ts";
import {
  deleteBuilds,
  findUnpackedBuilds,
  findUnusedBuilds,
  nextBuildExpiry,
} from "../store/unused-builds.ts";
import { enqueue } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** Each takes some twenty of an invocation's 1,000 queries, and up to a few hundred subrequests. */
const REPACKS_PER_RUN = 10;

/** Deletes a page of the builds that nothing uses. Rejects, and deletes none, if a live room cannot be asked. */
export async function sweepBuilds(env: Env): Promise<{ removed: number; hasMore: boolean }> {
  const { hashes, hasMore } = await findUnusedBuilds(env);
  if (hashes.length === 0) return { removed: 0, hasMore };
  const running = new Set<string>();
  for (const { slug } of await allGames(env)) {
    for (const hash of await buildsOfLiveRooms(env, slug)) running.add(hash);
  }
  const removed = await deleteBuilds(
    env,
    hashes.filter((hash) => !running.has(hash)),
  );
  await enqueue(env, [{ task: { kind: "purge" } }]);
  return { removed, hasMore: hasMore && removed > 0 };
}

/** Has builds that hold their own copy of every file share them instead. Says whether more are left. */
async function repackBuilds({ env, onProgress }: Work): Promise<boolean> {
  let repacked = 0;
  for (const hash of await findUnpackedBuilds(env)) {
    if (repacked === REPACKS_PER_RUN) break;
    try {
      await writeBuild(env, await loadBuild(env, hash), 0);
      repacked += 1;
    } catch (error) {
      if (!isBuildDamage(error)) throw error;
    }
    await onProgress();
  }
  if (repacked > 0) await enqueue(env, [{ task: { kind: "purge" }, delayMs: REPLACED_OBJECTS_MS }]);
  return repacked === REPACKS_PER_RUN;
}

export async function sweepBuildsJob(work: Work): Promise<Result> {
  const { removed, hasMore } = await sweepBuilds(work.env);
  if (removed > 0) console.log(`swept ${counted(removed, "unused build")}`);
  if (hasMore || (await repackBuilds(work))) return { againInMs: 0 };
  const next = await nextBuildExpiry(work.env);
  return next === undefined ? undefined : { againInMs: next - Date.now() };
}
