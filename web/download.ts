import { request } from "./platform.ts";

/** Long enough for the browser to have begun saving. */
const RELEASE_MS = 60_000;

/** Saves what a route answers as a file. A plain link could not carry the token. */
export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
}
