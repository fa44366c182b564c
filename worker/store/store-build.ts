import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import pMap from "p-map";
import { TickreelError } from "../../room/errors.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { hashBytes } from "../../room/hash.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Source } from "../../room/sandbox/source.ts";
import type { Env } from "../env.ts";
import { packBuild, readPack } from "./build-outline.ts";
import { buildMissing, isBuildDamage, loadBuild, sourceHashOf } from "./builds.ts";
import { anyOf, database, jsonRows, runBatch, type Statement } from "./database.ts";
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
 * Writes the new ones among a build's objects, and gives the statements that list them all in place of the rows that
 * `replaces` picks. Every key is new or held by another build, so no purge of an earlier copy can reach them.
 * The listing fails whole if a purge may have got there first.
 */
async function writeObjects(
  env: Env,
  build: string,
  objects: BuildObject[],
  replaces: SQL,
): Promise<Statement[]> {
  const db = database(env);
  const unwritten = objects.filter(({ isShared }) => !isShared);
  const newKeys = unwritten.map(({ key }) => key);
  await runBatch(env, [
    db.insert(purges).select(sql`select value, ${Date.now() + ABANDONED_MS} from ${jsonRows(newKeys)}`),
    requestJob(db, { task: { kind: "purge" }, delayMs: ABANDONED_MS }),
  ]);
  // The outline goes last, since a reader that finds it takes its packs to be there.
  for (const group of [unwritten.filter(({ hash }) => hash), unwritten.filter(({ hash }) => !hash)])
    await pMap(group, (each) => putOnce(env, each.key, each.contents), { concurrency: OBJECTS_AT_ONCE });

  const keyIfSafe = sql`(select value ->> 0 where
    exists (select 1 from ${buildObjects} where ${buildObjects.key} = value ->> 0)
    or exists (select 1 from ${purges} where ${and(sql`prefix = value ->> 0`, gt(purges.dueAt, Date.now() + ABANDONED_MS / 2))}))`;
  const rows = objects.map(({ key, hash, contents }) => [key, hash, contents.length]);
  const isEarlier = sql`build = ${build} and ${replaces} and key not in ${anyOf(objects.map(({ key }) => key))}`;
  return [
    db
      .insert(buildObjects)
      .select(sql`select ${build}, ${keyIfSafe}, value ->> 1, value ->> 2 from ${jsonRows(rows)} where true`)
      .onConflictDoNothing(),
    db.delete(purges).where(inArray(purges.prefix, anyOf(newKeys))),
    ...releaseObjects(db, isEarlier, REPLACED_OBJECTS_MS),
  ];
}

/** Writes a build in place of any earlier copy. The source that it has stays. */
export async function writeBuild(env: Env, build: Build, keptUntil: number): Promise<void> {
  const db = database(env);
  const { hash, ...manifest } = build.info;
  const packed = packBuild(build);
  const packs = await placePacks(env, packed.packs);
  const contents = packed.outline(packs.map(({ key }) => key));
  const outline = { key: newOutlineKey(hash), hash: null, contents, isShared: false };
  const objects = [...new Map(packs.map((each) => [each.key, each])).values(), outline];
  const listing = await writeObjects(env, hash, objects, sql`hash is not ${build.sourceHash ?? ""}`);
  await runBatch(env, [
    db
      .insert(builds)
      .values({ hash, manifest: stringifyExact(manifest), outline: outline.key, keptUntil })
      .onConflictDoUpdate({
        target: builds.hash,
        set: { outline: outline.key, keptUntil: sql`max(keptUntil, ${keptUntil})` },
      }),
    ...listing,
    resumeChecks(db, hash),
  ]);
}

/** Keeps a build from the sweep until then, and says whether it is stored. */
async function keepUntil(env: Env, hash: string, keptUntil: number): Promise<boolean> {
  const db = database(env);
  const [[stored]] = await db.batch([
    db.update(builds).set({ keptUntil }).where(eq(builds.hash, hash)).returning({ hash: builds.hash }),
    requestJob(db, { task: { kind: "sweep-builds" }, delayMs: NEW_BUILD_MS }),
  ]);
  return stored !== undefined;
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
  const { hash } = build.info;
  const keptUntil = Date.now() + NEW_BUILD_MS;
  const isStored = await keepUntil(env, hash, keptUntil);
  if (isStored && (await isSound(env, hash))) return { mended: false };
  await writeBuild(env, build, keptUntil);
  return { mended: isStored };
}

/** Stores the source that a stored build names, as one more of its packs. */
export async function storeSource(env: Env, build: string, { hash, bytes }: Source): Promise<void> {
  if (!(await keepUntil(env, build, Date.now() + NEW_BUILD_MS))) throw buildMissing(build);
  const named = await sourceHashOf(env, build);
  if (named !== hash) {
    throw new TickreelError(
      "invalid-build",
      `build ${build} names ${named ?? "nothing"} as its source, but the hash of this one is ${hash}`,
    );
  }
  await runBatch(env, await writeObjects(env, build, await placePacks(env, [bytes]), sql`hash = ${hash}`));
}
