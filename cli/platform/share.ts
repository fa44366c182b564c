import { isOnThisComputer } from "../../room/protocol/http.ts";
import type { Link, LinkOptions, SharedLink } from "../../room/protocol/link.ts";
import { type Platform, route } from "./client.ts";

/** A link to the viewer for someone without the token. `game` says whose session `last` means. */
export async function shareSession(
  platform: Platform,
  session: string,
  options: LinkOptions & { game?: string },
): Promise<SharedLink> {
  const {
    replayUrl: url,
    expiresAt,
    reveals,
  } = await platform.json<Link>("POST", route`/sessions/${session}/link`, { query: options });
  if (!isOnThisComputer(url)) return { url, expiresAt, reveals };
  const warning =
    "this address works only on this computer, while the platform runs there; for someone else, give --url the address of a deployment or of `dev --lan`";
  return { url, expiresAt, reveals, warnings: [warning] };
}
