import { and, eq, gt, inArray, sql } from "drizzle-orm";
import pMap from "p-map";
import { stringifyExact } from "../../room/exact-json.ts";
import { hashBytes } from "../../room/hash.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Env } from "../env.ts";
import { packBuild, readPack } from "./build-outline.ts";
import { isBuildDamage, loadBuild } from "./builds.ts";
import { anyOf, database, jsonRows, runBatch } from "./database.ts";
import { requestJob, resumeChecks } from "./jobs.ts";
import { newOutlineKey, newPackKey } from "./keys.ts";
import { putOnce } from "./objects.ts";
import { buildObjects, builds, purges } from "./schema.ts";
import { releaseObjects } from "./unused-builds.ts";

/** How long a build that was just sent waits to be published, or for its session, before the sweep may take it. */
const NEW_BUILD_MS = 3_600_000;
/** What a request that died has written is purged after this long. */
const ABANDONED_MS = 3_600_000;
/** The earlier copy of a build that is written again stays this long, for those who are reading it. */
export const REPLACED_OBJECTS_MS = 60_000;
const OBJECTS_AT_ONCE = 6;

interface BuildObject {
  key: string;
  /** Of a pack. */
  hash: string | null;
  contents: Uint8Array;
  /** Another build has it already. */
  isShared: boolean;
}

/** Gives each pack the key of a sound copy that is stored already, or else a new one. */
async function placePacks(env: Env, packs: Uint8Array<ArrayBuffer>[]): Promise<BuildObject[]> {
  const hashes = await Promise.all(packs.map(hashBytes));
  const stored = await database(env)
    .selectDistinct({ hash: buildObjects.hash, key: buildObjects.key })
    .from(buildObjects)
    .where(inArray(buildObjects.hash, anyOf(hashes)));
  const sound = new Map<string | null, string>();
  const check = async ({ hash, key }: (typeof stored)[number]): Promise<void> => {
    if (await readPack(env, key)) sound.set(hash, key);
  };
  await pMap(stored, check, { concurrency: OBJECTS_AT_ONCE });
  const keys = new Map(hashes.map((hash) => [hash, sound.get(hash) ?? newPackKey(hash)]));
  return packs.map((contents, index) => {
    const hash = hashes[index] ?? "";
    return { key: keys.get(hash) ?? "", hash, contents, isShared: sound.has(hash) };
  });
}

/**
 * Writes a build's objects and lists them, in place of any that it had. Every key is new or held by another build,
 * so no purge of an earlier copy can reach them. The listing fails whole if a purge may have got there first.
 */
export async function writeBuild(env: Env, build: Build, keptUntil: number): Promise<void> {
  const db = database(env);
  const { hash, ...manifest } = build.info;
  const packed = packBuild(build);
  const packs = await placePacks(env, packed.packs);
  const contents = packed.outline(packs.map(({ key }) => key));
  const outline = { key: newOutlineKey(hash), hash: null, contents, isShared: false };
  const distinctPacks = [...new Map(packs.map((each) => [each.key, each])).values()];
  const objects = [...distinctPacks, outline];
  const newKeys = objects.filter(({ isShared }) => !isShared).map(({ key }) => key);
  await runBatch(env, [
    db.insert(purges).select(sql`select value, ${Date.now() + ABANDONED_MS} from ${jsonRows(newKeys)}`),
    requestJob(db, { task: { kind: "purge" }, delayMs: ABANDONED_MS }),
  ]);
  const unwritten = distinctPacks.filter(({ isShared }) => !isShared);
  await pMap(unwritten, (each) => putOnce(env, each.key, each.contents), { concurrency: OBJECTS_AT_ONCE });
  // Last, since a reader that finds it takes its packs to be there.
  await putOnce(env, outline.key, contents);

  const keyIfSafe = sql`(select value ->> 0 where
    exists (select 1 from ${buildObjects} where ${buildObjects.key} = value ->> 0)
    or exists (select 1 from ${purges} where ${and(sql`prefix = value ->> 0`, gt(purges.dueAt, Date.now() + ABANDONED_MS / 2))}))`;
  const rows = objects.map(({ key, hash, contents }) => [key, hash, contents.length]);
  const isEarlier = sql`build = ${hash} and key not in ${anyOf(objects.map(({ key }) => key))}`;
  await runBatch(env, [
    db
      .insert(builds)
      .values({ hash, manifest: stringifyExact(manifest), outline: outline.key, keptUntil })
      .onConflictDoUpdate({
        target: builds.hash,
        set: { outline: outline.key, keptUntil: sql`max(keptUntil, ${keptUntil})` },
      }),
    db
      .insert(buildObjects)
      .select(sql`select ${hash}, ${keyIfSafe}, value ->> 1, value ->> 2 from ${jsonRows(rows)} where true`)
      .onConflictDoNothing(),
    db.delete(purges).where(inArray(purges.prefix, anyOf(newKeys))),
    ...releaseObjects(db, isEarlier, REPLACED_OBJECTS_MS),
    resumeChecks(db, hash),
  ]);
}

async function isSound(env: Env, hash: string): Promise<boolean> {
  try {
    await loadBuild(env, hash);
    return true;
  } catch (error) {
    if (isBuildDamage(error)) return false;
    throw error;
  }
}

/** Stores a build, unless it is stored and sound. Either way it counts as new. Says whether it mended a damaged one. */
export async function storeBuild(env: Env, build: Build): Promise<{ mended: boolean }> {
  const db = database(env);
  const { hash } = build.info;
  const keptUntil = Date.now() + NEW_BUILD_MS;
  const [[stored]] = await db.batch([
    db.update(builds).set({ keptUntil }).where(eq(builds.hash, hash)).returning({ hash: builds.hash }),
    requestJob(db, { task: { kind: "sweep-builds" }, delayMs: NEW_BUILD_MS }),
  ]);
  if (stored && (await isSound(env, hash))) return { mended: false };
  await writeBuild(env, build, keptUntil);
  return { mended: stored !== undefined };
}
