import { app } from "./app.ts";
import type { Env } from "./env.ts";
import { enqueueOverdue } from "./jobs/queue.ts";
import { consume } from "./jobs/run.ts";
import { requestSweeps, saveRequests } from "./store/jobs.ts";
import { migrate } from "./store/migrate.ts";

export { Lobby, Room } from "./rooms/room.ts";

/** The trigger in `wrangler.toml` that only sends overdue jobs. The other is the daily one. */
const OVERDUE_CRON = "*/5 * * * *";

export default {
  fetch: app.fetch,
  queue: (batch, env) => consume(env, batch),
  async scheduled({ cron }, env) {
    await migrate(env);
    if (cron !== OVERDUE_CRON) {
      await requestSweeps(env);
      await saveRequests(env, [{ task: { kind: "sweep-builds" } }]);
    }
    await enqueueOverdue(env);
  },
} satisfies ExportedHandler<Env>;
