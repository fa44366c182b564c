import type { RoomServices } from "../../durable-objects/host.ts";
import { type Env, runsLocally } from "../env.ts";
import { ingestFromRoom } from "../routes/ingest.ts";
import { openSandbox } from "../sandbox/open.ts";
import { loadBuild } from "../store/builds.ts";
import { currentBuild } from "../store/games.ts";
import { migrate } from "../store/migrate.ts";
import { applySaves, readSaved } from "../store/saved-data.ts";
import { heartbeat } from "../store/sessions.ts";

/** What a room is handed of the platform. It calls in process, since a request may make only 32 to Workers. */
export function roomServices(env: Env): RoomServices {
  // `deploy` migrates ahead of the code. Locally the first request does, and a room's alarm may come before it.
  let migrated = !runsLocally(env);
  async function onceMigrated<T>(call: () => Promise<T>): Promise<T> {
    if (!migrated) await migrate(env);
    migrated = true;
    return call();
  }
  return {
    currentBuild: (game) => onceMigrated(() => currentBuild(env, game)),
    openSandbox: (info) =>
      openSandbox(env.LOADER, { info, purpose: "room", fetchBuild: () => loadBuild(env, info.hash) }),
    ingest: (address, pieces) => onceMigrated(() => ingestFromRoom(env, address, pieces)),
    heartbeat: (session, until) => onceMigrated(() => heartbeat(env, session, until)),
    readSaved: (game, wanted) => onceMigrated(() => readSaved(env, game, wanted)),
    applySaves: (game, batch) => onceMigrated(() => applySaves(env, game, batch)),
    afterHang: env.TICKREEL_AFTER_HANG === true,
  };
}
