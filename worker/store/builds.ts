import { and, eq } from "drizzle-orm";
import { publicDescription } from "../../room/abi/public-description.ts";
import { TickreelError } from "../../room/errors.ts";
import { pack, parseExact } from "../../room/exact-json.ts";
import {
  type Build,
  type BuildInfo,
  buildManifestSchema,
  decodeBuild,
  shippedPredictor,
} from "../../room/sandbox/build.ts";
import type { Source } from "../../room/sandbox/source.ts";
import type { Env } from "../env.ts";
import { buildDamaged, expandOutline, readPack } from "./build-outline.ts";
import { joinBytes, type SizedBytes } from "./bytes.ts";
import { database } from "./database.ts";
import { buildPrefix, isOutlineKey } from "./keys.ts";
import { getBytes, listUnder } from "./objects.ts";
import { buildObjects, builds } from "./schema.ts";

export function buildMissing(hash: string): TickreelError {
  return new TickreelError(
    "build-missing",
    `build ${hash} has not reached this platform; publish it, or import a recording that holds it`,
  );
}

export function isBuildDamage(error: unknown): boolean {
  return error instanceof TickreelError && error.code === "invalid-build";
}

function findBuildRow(env: Env, hash: string): Promise<typeof builds.$inferSelect | undefined> {
  return database(env).select().from(builds).where(eq(builds.hash, hash)).get();
}

export async function findBuildInfo(env: Env, hash: string): Promise<BuildInfo | undefined> {
  const row = await findBuildRow(env, hash);
  return row && { ...buildManifestSchema.parse(parseExact(row.manifest)), hash };
}

/**
 * Players and live rooms read builds, so D1 is asked only when R2 leaves a doubt: a build has several outlines for
 * a while after it was stored again.
 */
async function readOutline(env: Env, hash: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const keys: string[] = [];
  for await (const page of listUnder(env, buildPrefix(hash)))
    keys.push(...page.map(({ key }) => key).filter(isOutlineKey));
  const [only] = keys;
  const found = only !== undefined && keys.length === 1 ? await getBytes(env, only) : undefined;
  if (found) return found;
  const row = await findBuildRow(env, hash);
  if (!row) return undefined;
  return (await getBytes(env, row.outline)) ?? Promise.reject(buildDamaged(hash));
}

/** A build as it was sent. */
export async function openBuild(env: Env, hash: string): Promise<SizedBytes | undefined> {
  const outline = await readOutline(env, hash);
  const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });
  return outline && expandOutline(env, hash, decoder.decode(outline));
}

/** All that a player gets of a build, as the JSON of a `BuildView`. */
export async function openBuildView(env: Env, hash: string): Promise<SizedBytes | undefined> {
  const outline = await readOutline(env, hash);
  if (!outline) return undefined;
  const build = await decodeBuild(outline);
  const { info, view, assets } = build;
  const description = pack(publicDescription(info.description));
  return expandOutline(
    env,
    hash,
    JSON.stringify({ description, view, assets, predictor: shippedPredictor(build) }),
  );
}

/** The hash of the source that a build names. Rejects as `loadBuild` does. */
export async function sourceHashOf(env: Env, hash: string): Promise<string | undefined> {
  const outline = await readOutline(env, hash);
  if (!outline) throw buildMissing(hash);
  return (await decodeBuild(outline)).sourceHash;
}

/** A build's source as it was sent, for the owner alone. Resolves to nothing when it never came, or is damaged. */
export async function readSource(
  env: Env,
  build: string,
): Promise<Pick<Source, "hash" | "bytes"> | undefined> {
  const hash = await sourceHashOf(env, build);
  if (hash === undefined) return undefined;
  const row = await database(env)
    .select({ key: buildObjects.key })
    .from(buildObjects)
    .where(and(eq(buildObjects.build, build), eq(buildObjects.hash, hash)))
    .get();
  const bytes = row && (await readPack(env, row.key));
  return bytes && { hash, bytes };
}

/** Rejects with `build-missing`, or with `invalid-build` when the stored bytes are damaged. */
export async function loadBuild(env: Env, hash: string): Promise<Build> {
  const stored = await openBuild(env, hash);
  if (!stored) throw buildMissing(hash);
  const build = await decodeBuild(await joinBytes(stored)).catch((error) =>
    isBuildDamage(error) ? undefined : Promise.reject(error),
  );
  if (build?.info.hash !== hash) throw buildDamaged(hash);
  return build;
}
