import { readFile } from "node:fs/promises";
import { TickreelError } from "../../room/errors.ts";
import { KB } from "../../room/limits.ts";
import { joinLines } from "../../room/one-line.ts";
import { readMember, sourceOfBytes } from "../../room/recording/gzip.ts";
import { type Manifest, manifestSchema } from "../../room/recording/lines.ts";
import { differenceAt } from "../../room/replay/difference.ts";
import { ADVICE, type Verdict } from "../../room/replay/verdict.ts";
import { type VerifyOptions, verify } from "../../room/replay/verify.ts";
import { warn } from "../terminal/output.ts";
import type { Sandboxes } from "./sandbox-cache.ts";
import { type LocalFile, openFile, useOpened } from "./source.ts";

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

/** Verifies a recording. One that is too damaged to open gets a verdict too, rather than an error. */
export async function verifyFile(
  file: LocalFile,
  options: Pick<VerifyOptions, "other" | "onProgress">,
  sandboxes?: Sandboxes,
): Promise<Verdict> {
  try {
    return await useOpened(openFile(file, sandboxes), ({ stream, sandbox, live, damagedPlaces }) => {
      if (damagedPlaces > 0) warn(`warning: part of ${file.name} is unreadable`);
      return verify({ stream, sandbox, live, ...options });
    });
  } catch (error) {
    const unopened =
      error instanceof TickreelError && ["build-missing", "invalid-recording"].includes(error.code);
    const manifest = unopened && (await manifestOf(file.path));
    if (!manifest) throw error;
    const message = joinLines([`The recording is damaged: ${error.message}.`, ADVICE.damaged]);
    return { session: manifest.session, ok: false, cause: "damaged", first: differenceAt(0, null), message };
  }
}
