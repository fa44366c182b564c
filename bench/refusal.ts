import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { useSource } from "../cli/sources/source.ts";
import { messageOf } from "../room/errors.ts";
import { KB } from "../room/limits.ts";
import { manifestLine } from "../room/recording/lines.ts";
import { cpuTimed, medians, type Row } from "./measure.ts";

const FILE_BYTES = 166 * KB;
const LIMIT_MS = 500;
const GZIP_HEADER = "1f8b0800000000000003";

/** Each is repeated to fill a file, and fails in another way: before, at once, or long after its header. */
const JUNK = {
  "gzip's first three bytes": "1f8b08",
  "headers with a bad block": `${GZIP_HEADER}07`,
  "headers with an endless name": "1f8b0808010101010103",
  "headers with a 64 KB block": `${GZIP_HEADER}00ffff0000`,
};

async function refuse(path: string): Promise<void> {
  const outcome = await useSource(path, {}, async () => "it opened").catch(messageOf);
  if (!outcome.includes("unreadable in over")) throw new Error(`${path} was not refused as junk: ${outcome}`);
}

export async function* measure(): AsyncGenerator<Row> {
  const folder = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  const path = join(folder, "junk.tickreel");
  try {
    for (const [name, hex] of Object.entries(JUNK)) {
      await writeFile(path, [
        manifestLine({ game: "junk", session: "junk" }),
        Buffer.alloc(FILE_BYTES, hex, "hex"),
      ]);
      const { ours } = await medians(3, { ours: () => cpuTimed(() => refuse(path)) });
      yield {
        what: `Refusing 166 KB of ${name}, CPU`,
        ours,
        against: "The limit",
        baseline: LIMIT_MS,
        unit: "ms",
        target: { atMost: 1 },
      };
    }
  } finally {
    await rm(folder, { recursive: true });
  }
}
