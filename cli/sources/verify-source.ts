import { readFile } from "node:fs/promises";
import { TickreelError } from "../../room/errors.ts";
import { KB } from "../../room/limits.ts";
import { readMember, sourceOfBytes } from "../../room/recording/gzip.ts";
import { type Manifest, manifestSchema } from "../../room/recording/lines.ts";
import { differenceAt } from "../../room/replay/difference.ts";
import { ADVICE, type Verdict } from "../../room/replay/verdict.ts";
import { verify } from "../../room/replay/verify.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { startProgress, warn } from "../terminal/output.ts";
import { isFile, type SourceOptions, useSource } from "./source.ts";

async function manifestOf(path: string): Promise<Manifest | undefined> {
  try {
    const member = await readMember(sourceOfBytes(await readFile(path)), 0, 64 * KB);
    return typeof member === "string"
      ? undefined
      : manifestSchema.parse(JSON.parse(new TextDecoder().decode(member.data)));
  } catch {
    return undefined;
  }
}

/** Verifies a `<source>`. A recording that is too damaged to open gets a verdict too, rather than an error. */
export async function verifySource(
  source: string,
  options: SourceOptions,
  other?: Sandbox,
): Promise<Verdict> {
  const progress = startProgress();
  try {
    return await useSource(source, options, ({ stream, sandbox, live, damagedPlaces }) => {
      if (damagedPlaces > 0) warn(`warning: part of ${source} is unreadable`);
      const onProgress = (done: number): void =>
        progress.show(`Verifying ${source}: ${Math.floor(done * 100)}%`);
      return verify({ stream, sandbox, other, live, onProgress });
    });
  } catch (error) {
    const unopened =
      error instanceof TickreelError && ["build-missing", "invalid-recording"].includes(error.code);
    const manifest = unopened && isFile(source) && (await manifestOf(source));
    if (!manifest) throw error;
    const message = `The recording is damaged: ${error.message}.\n${ADVICE.damaged}`;
    return { session: manifest.session, ok: false, cause: "damaged", first: differenceAt(0, null), message };
  } finally {
    progress.done();
  }
}
