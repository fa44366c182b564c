import type { RoomServices } from "../../durable-objects/host.ts";
import type { Env } from "../env.ts";
import { INGEST_PATH, roomIngestRoutes } from "../routes/ingest.ts";
import { openSandbox } from "../sandbox/open.ts";
import { buildMissing, findBuildInfo, loadBuild } from "../store/builds.ts";
import { currentBuild } from "../store/games.ts";
import { heartbeat } from "../store/sessions.ts";

/** What a room is handed of the platform. It calls in process, since a request may make only 32 to Workers. */
export function roomServices(env: Env): RoomServices {
  return {
    currentBuild: (game) => currentBuild(env, game),
    async openSandbox(hash) {
      const info = await findBuildInfo(env, hash);
      if (!info) throw buildMissing(hash);
      return openSandbox(env.LOADER, { info, purpose: "room", fetchBuild: () => loadBuild(env, hash) });
    },
    async ingest({ game, room }, segment) {
      // The segment is JSON already.
      const body = `{"game":${JSON.stringify(game)},"room":${JSON.stringify(room)},"segment":${segment}}`;
      await roomIngestRoutes.request(INGEST_PATH, { method: "POST", body }, env);
    },
    heartbeat: (session) => heartbeat(env, session),
  };
}
