import { TABLE_FILES } from "../analysis/table/names.ts";
import { request, sessionPath } from "./platform.ts";
import { attempt } from "./ui/toast.tsx";

/** Long enough for the browser to have begun saving. */
const RELEASE_MS = 60_000;

/** Saves what a route answers as a file. A plain link could not carry the token. */
async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
}

export function downloadRecording(session: string): Promise<void> {
  return attempt(
    () => download(sessionPath(session, "/recording"), `${session}.tickreel`),
    "Fetching the recording…",
  );
}

export function downloadStateTable(session: string): Promise<void> {
  const path = sessionPath(session, `/${TABLE_FILES.state}`);
  return attempt(() => download(path, `${session}.state.parquet`), "Building the table…");
}
