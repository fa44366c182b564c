import type { Lobby } from "../durable-objects/lobby-object.ts";
import type { RoomObject } from "../durable-objects/room-object.ts";
import type { Lag } from "../room/protocol/lag.ts";

/** The bindings that `wrangler.toml` declares. */
export interface Env {
  DB: D1Database;
  BUCKET: R2Bucket;
  JOBS: Queue;
  EXPORTS: Queue;
  ROOMS: DurableObjectNamespace<RoomObject<Env>>;
  LOBBIES: DurableObjectNamespace<Lobby>;
  LOADER: WorkerLoader;
  RATE_LIMIT: RateLimit;
  ASSETS: Fetcher;
  /** The owner's token. */
  TICKREEL_TOKEN?: string;
  /** "true" has a deployed platform publish the example games, as a local one always does. */
  TICKREEL_EXAMPLES?: string;
  /** Unset means "deployed". "private" is the local runtime under the deployed access rules. */
  TICKREEL_ACCESS?: Access | "private";
  /** Set by `tickreel dev` when it has killed a runtime that hung. */
  TICKREEL_AFTER_HANG?: boolean;
  /** Set by `tickreel dev --lag`. */
  TICKREEL_LAG?: Lag;
}

export type Access = "deployed" | "local" | "lan";

/** Which access rules apply. Anything but an exact "local" or "lan" gets the strictest. */
export function accessOf({ TICKREEL_ACCESS: access }: Env): Access {
  return access === "local" || access === "lan" ? access : "deployed";
}

/** Whether this is the one runtime on someone's own machine, whatever its access rules. */
export function runsLocally(env: Env): boolean {
  return env.TICKREEL_ACCESS === "private" || accessOf(env) !== "deployed";
}
