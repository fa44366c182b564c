import { z } from "zod";
import { TickreelError } from "../errors.ts";
import { hashBytes } from "../hash.ts";
import { MAX_SOURCE_BYTES, MB } from "../limits.ts";
import { parseAs } from "../parse.ts";
import { readBuildJson } from "./build-json.ts";

const SOURCE_FORMAT = "tickreel-source/1";

const codeMapSchema = z.object({
  /** Where the game's own modules lie in the build's `code`, in UTF-16 units. */
  start: z.int(),
  end: z.int(),
  /** The author's files that have code there. */
  files: z.array(z.string()),
  /**
   * Four numbers for each token: how far it is past the one before, its index in `files` or -1 for code of no file
   * there, how many lines it is past the one before, and its column.
   */
  origins: z.array(z.int()),
});

/** Where each part of a build's code was written. */
export type CodeMap = z.infer<typeof codeMapSchema>;

const contentsSchema = z.object({
  format: z.literal(SOURCE_FORMAT),
  files: z.record(z.string(), z.string()),
  map: codeMapSchema,
});

/** The author's own files that went into a build, which names them by `sourceHash`. They are for the game's owner only. */
export interface Source {
  /** The SHA-256 of `bytes`. */
  hash: string;
  /** The text of each file, by the path that failures and traces give. */
  files: Record<string, string>;
  map: CodeMap;
  /** One line of JSON, as it is stored and sent. */
  bytes: Uint8Array<ArrayBuffer>;
}

/** Writes and names a build's source. */
export function encodeSource(files: Source["files"], map: CodeMap): Promise<Source> {
  const sorted = Object.fromEntries(Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1)));
  return decodeSource(
    new Uint8Array(new TextEncoder().encode(JSON.stringify({ format: SOURCE_FORMAT, files: sorted, map }))),
  );
}

/** Reads a build's source. The caller compares `hash` with the build's `sourceHash`. */
export async function decodeSource(bytes: Uint8Array<ArrayBuffer>): Promise<Source> {
  if (bytes.length > MAX_SOURCE_BYTES) {
    throw new TickreelError(
      "too-large",
      `the game's source files are ${(bytes.length / MB).toFixed(1)} MB, over the limit of ${MAX_SOURCE_BYTES / MB} MB`,
    );
  }
  const json = readBuildJson(bytes, SOURCE_FORMAT, "the build's source");
  const { files, map } = parseAs(contentsSchema, json, "invalid-build", "the build's source");
  return { hash: await hashBytes(bytes), files, map, bytes };
}

/** A file's lines, as failures and traces count them. */
export function linesOf(text: string): string[] {
  return text.split(/\r\n|[\n\r\u2028\u2029]/);
}
