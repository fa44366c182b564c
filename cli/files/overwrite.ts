import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { TickreelError } from "../../room/errors.ts";

/** Refuses to write `out` where it is a folder, or the same file as one that the command reads or also writes. */
export async function refuseToOverwrite(out: string, ...others: (string | undefined)[]): Promise<void> {
  if ((await stat(out).catch(() => undefined))?.isDirectory()) {
    throw new TickreelError("invalid-request", `${out} is a folder; name the file to write`);
  }
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  for (const other of others) {
    if (other === undefined || (await real(other)) !== (await real(out))) continue;
    throw new TickreelError("invalid-request", `writing ${out} would replace ${other}; choose another name`);
  }
}
