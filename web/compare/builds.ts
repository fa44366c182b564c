/* The builds of a game that the platform has, to compare a session with. */

import { TickreelError } from "../../room/errors.ts";
import { shortHash } from "../../room/names.ts";
import { parseAs } from "../../room/parse.ts";
import { gameListSchema, hashSchema } from "../../room/protocol/game.ts";
import { sessionPageSchema } from "../../room/protocol/session.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { type Build, decodeBuild } from "../../room/sandbox/build.ts";
import { ask, request } from "../platform.ts";

export function buildName(hash: string): string {
  return `Build ${shortHash(hash)}`;
}

/** The hash of the build that new rooms run. */
export async function currentBuild(game: string): Promise<string> {
  const { games } = await ask(gameListSchema, "/games");
  const build = games.find((item) => item.game === game)?.build;
  if (!build) throw new TickreelError("not-found", `no build of ${game} is published on this platform`);
  return build;
}

/** The builds of the game's latest sessions, each with when it was last played, the latest first. */
export async function playedBuilds(game: string): Promise<Map<string, number>> {
  const { sessions } = await ask(sessionPageSchema, "/sessions", { query: { game, limit: 200 } });
  const played = new Map<string, number>();
  for (const { build, startedAt, watchable } of sessions)
    if (watchable && build !== OBSERVED_BUILD && !played.has(build)) played.set(build, startedAt);
  return played;
}

export async function fetchBuild(hash: string): Promise<Build> {
  parseAs(hashSchema, hash, "invalid-request", "the build to compare with");
  const response = await request(`/builds/${hash}`);
  const build = await decodeBuild(new Uint8Array(await response.arrayBuffer()));
  if (build.info.hash === hash) return build;
  throw new TickreelError(
    "invalid-build",
    `the platform's copy of build ${hash} is damaged; publish it again`,
  );
}
