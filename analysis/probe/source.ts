import { TickreelError } from "../../room/errors.ts";
import { shortHash } from "../../room/names.ts";
import type { Build } from "../../room/sandbox/build.ts";

/** Why a session's source cannot be shown or probed, given that it is not at hand. An observed session has no build. */
export function sourceMissing(build: Build | undefined): TickreelError {
  if (!build)
    return new TickreelError(
      "observed-session",
      "this session was observed, so it has no code and no source",
    );
  const name = `build ${shortHash(build.info.hash)}`;
  return new TickreelError(
    "not-found",
    build.sourceHash === undefined
      ? `${name} has no source, since an older Tickreel made it; \`tickreel rerun --with\` plays the session on your folder's code, which can be probed`
      : `the source of ${name} is not in this recording: only the game's owner gets it`,
  );
}
