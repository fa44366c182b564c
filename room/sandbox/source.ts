import { z } from "zod";
import { messageOf, TickreelError } from "../errors.ts";
import { hashBytes } from "../hash.ts";
import { MAX_SOURCE_BYTES, MB } from "../limits.ts";
import { parseAs, refuseNewerFormat } from "../parse.ts";

const SOURCE_FORMAT = "tickreel-source/1";

const contentsSchema = z.object({
  format: z.literal(SOURCE_FORMAT),
  files: z.record(z.string(), z.string()),
});

/** The author's own files that went into a build, which names them by `sourceHash`. They are for the game's owner only. */
export interface Source {
  /** The SHA-256 of `bytes`. */
  hash: string;
  /** The text of each file, by the path that failures and traces give. */
  files: Record<string, string>;
  /** One line of JSON, as it is stored and sent. */
  bytes: Uint8Array<ArrayBuffer>;
}

/** Writes and names a build's source. */
export function encodeSource(files: Source["files"]): Promise<Source> {
  const sorted = Object.fromEntries(Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1)));
  return decodeSource(
    new Uint8Array(new TextEncoder().encode(JSON.stringify({ format: SOURCE_FORMAT, files: sorted }))),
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
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new TickreelError("invalid-build", `the build's source is not JSON: ${messageOf(cause)}`, {
      cause,
    });
  }
  refuseNewerFormat(json?.format, SOURCE_FORMAT);
  const { files } = parseAs(contentsSchema, json, "invalid-build", "the build's source");
  return { hash: await hashBytes(bytes), files, bytes };
}
