import { z } from "zod";
import { descriptionSchema } from "../abi/description.ts";
import { ABI_VERSION } from "../abi/simulation.ts";
import { TickreelError } from "../errors.ts";
import { pack, unpack } from "../exact-json.ts";
import { hashBytes } from "../hash.ts";
import { MAX_BUILD_BYTES, MB } from "../limits.ts";
import { parseAs, refuseNewerFormat } from "../parse.ts";
import { readBuildJson } from "./build-json.ts";
import type { Source } from "./source.ts";

const BUILD_FORMAT = "tickreel-build/2";

export const buildManifestSchema = z.object({
  abi: z.int().positive(),
  engine: z.string(),
  compatibilityDate: z.iso.date(),
  git: z.object({ commit: z.string(), dirty: z.boolean() }).nullable(),
  description: descriptionSchema,
});

const predictorSchema = z.object({
  /** A JavaScript expression whose value is a `LoadPredictor`. */
  code: z.string(),
  /** The names of those of the build's modules that it asks for. */
  wasm: z.array(z.string()),
  /** The author's files and the packages that have code in it. */
  files: z.array(z.string()),
});

/** The part of a game that clients run ahead of the room. */
export type PredictorCode = z.infer<typeof predictorSchema>;

const contentsSchema = z.object({
  format: z.literal(["tickreel-build/1", BUILD_FORMAT]),
  /** Exact JSON, since defaults may be NaN or bigints. The rest is plain JSON. */
  manifest: z.preprocess(unpack, buildManifestSchema),
  /** The game and the engine: a JavaScript expression whose value is a `LoadGame`. */
  code: z.string(),
  /** In base64, by the names that `code` asks for. */
  wasm: z.record(z.string(), z.string()),
  /** A JavaScript expression whose value is the default export of `view.ts`. */
  view: z.string().nullable(),
  /** Only for a game that declares `predict`. */
  predictor: predictorSchema.optional(),
  /** In base64, by path under `assets/`. */
  assets: z.record(z.string(), z.string()),
  /** The hash of the author's files. They travel apart, since some who get the build must not get them. */
  sourceHash: z.string().optional(),
});

/** What is known of a build without loading its code. */
export type BuildInfo = z.infer<typeof buildManifestSchema> & { hash: string };

/** A build's JSON, parsed. */
export type BuildContents = z.infer<typeof contentsSchema>;

/** A game bundled with the engine. */
export interface Build extends Omit<BuildContents, "format" | "manifest"> {
  info: BuildInfo;
  /** One line of JSON, as it is stored and sent. The build's hash is the SHA-256 of these bytes. */
  bytes: Uint8Array<ArrayBuffer>;
  /** Present in a new build, and in one from a recording that its game's owner made or downloaded. */
  source?: Source;
}

/** A build's predictor as clients get it, with only the modules that it asks for. */
export function shippedPredictor({
  predictor,
  wasm,
}: Pick<Build, "predictor" | "wasm">): { code: string; wasm: Record<string, string> } | undefined {
  const modules = Object.entries(wasm).filter(([name]) => predictor?.wasm.includes(name));
  return predictor && { code: predictor.code, wasm: Object.fromEntries(modules) };
}

/** Writes and names a new build. */
export function encodeBuild({ manifest, ...files }: Omit<BuildContents, "format">): Promise<Build> {
  const json = JSON.stringify({ format: BUILD_FORMAT, manifest: pack(manifest), ...files });
  return decodeBuild(new Uint8Array(new TextEncoder().encode(json)));
}

/** Reads a build. The caller compares `info.hash` with the hash that it expected. */
export async function decodeBuild(bytes: Uint8Array<ArrayBuffer>): Promise<Build> {
  if (bytes.length > MAX_BUILD_BYTES) {
    throw new TickreelError(
      "too-large",
      `the build is ${(bytes.length / MB).toFixed(1)} MB, over the limit of ${MAX_BUILD_BYTES / MB} MB; host large assets elsewhere`,
    );
  }
  const json = readBuildJson(bytes, BUILD_FORMAT, "the build");
  const { format: _, manifest, ...files } = parseAs(contentsSchema, json, "invalid-build", "the build");
  refuseNewerFormat(`abi/${manifest.abi}`, `abi/${ABI_VERSION}`);
  return { info: { ...manifest, hash: await hashBytes(bytes) }, bytes, ...files };
}
