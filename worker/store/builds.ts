import { eq } from "drizzle-orm";
import { TickreelError } from "../../room/errors.ts";
import { pack, parseExact, stringifyExact } from "../../room/exact-json.ts";
import { buildLine } from "../../room/recording/lines.ts";
import { type Build, type BuildInfo, buildManifestSchema, decodeBuild } from "../../room/sandbox/build.ts";
import type { Env } from "../env.ts";
import { database } from "./database.ts";
import { resumeChecks } from "./jobs.ts";
import { type BuildFile, buildKey } from "./keys.ts";
import { getBytes, putOnce } from "./objects.ts";
import { builds } from "./schema.ts";

export function buildMissing(hash: string): TickreelError {
  return new TickreelError(
    "build-missing",
    `build ${hash} has not reached this platform; publish it, or import a recording that holds it`,
  );
}

/** Checks that the bytes are the build of that hash, and stores them. */
export async function storeBuild(env: Env, hash: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
  const build = await decodeBuild(bytes);
  const { hash: found, ...manifest } = build.info;
  if (found !== hash) {
    throw new TickreelError("invalid-build", `the build was sent as ${hash}, but its hash is ${found}`);
  }
  if (await findBuildInfo(env, hash)) return;
  const view = { description: pack(manifest.description), view: build.view, assets: build.assets };
  await putOnce(env, buildKey(hash, "view"), new TextEncoder().encode(JSON.stringify(view)));
  await putOnce(env, buildKey(hash, "line"), buildLine(build));
  await putOnce(env, buildKey(hash, "whole"), bytes);
  const db = database(env);
  await db.batch([
    db
      .insert(builds)
      .values({ hash, manifest: stringifyExact(manifest) })
      .onConflictDoNothing(),
    resumeChecks(db, hash),
  ]);
}

export async function findBuildInfo(env: Env, hash: string): Promise<BuildInfo | undefined> {
  const row = await database(env).select().from(builds).where(eq(builds.hash, hash)).get();
  return row && { ...buildManifestSchema.parse(parseExact(row.manifest)), hash };
}

export function openBuildFile(
  env: Env,
  hash: string,
  file: BuildFile,
): Promise<{ body: ReadableStream; size: number } | null> {
  return env.BUCKET.get(buildKey(hash, file));
}

export async function loadBuild(env: Env, hash: string): Promise<Build> {
  const bytes = await getBytes(env, buildKey(hash, "whole"));
  if (!bytes) throw buildMissing(hash);
  const build = await decodeBuild(bytes);
  if (build.info.hash !== hash)
    throw new TickreelError("invalid-build", `the stored build ${hash} is damaged`);
  return build;
}
