import type { RoomServices } from "../../durable-objects/host.ts";
import type { Env } from "../env.ts";
import { ingestFromRoom } from "../routes/ingest.ts";
import { openSandbox } from "../sandbox/open.ts";
import { loadBuild } from "../store/builds.ts";
import { currentBuild } from "../store/games.ts";
import { applySaves, readSaved } from "../store/saved-data.ts";
import { heartbeat } from "../store/sessions.ts";

/** What a room is handed of the platform. It calls in process, since a request may make only 32 to Workers. */
export function roomServices(env: Env): RoomServices {
  return {
    currentBuild: (game) => currentBuild(env, game),
    openSandbox: (info) =>
      openSandbox(env.LOADER, { info, purpose: "room", fetchBuild: () => loadBuild(env, info.hash) }),
    ingest: (address, pieces) => ingestFromRoom(env, address, pieces),
    heartbeat: (session, until) => heartbeat(env, session, until),
    readSaved: (game, wanted) => readSaved(env, game, wanted),
    applySaves: (game, batch) => applySaves(env, game, batch),
    afterHang: env.TICKREEL_AFTER_HANG === true,
  };
}
