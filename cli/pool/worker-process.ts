import { messageOf, TickreelError } from "../../room/errors.ts";
import { errorReply, toReply } from "../../room/reply.ts";
import { surviveStrayPromises } from "../sandbox/stray-promises.ts";
import type { Job, TaskRunner } from "./job.ts";

/* A pool's child process. Its first message is the job's settings, and each later one a task. It replies to every one. */

/** How long a task that is still running may keep this process once its parent has gone. */
const LINGER_MS = 2000;

surviveStrayPromises();

let runner: TaskRunner<unknown, unknown> | undefined;

async function handle(message: unknown): Promise<unknown> {
  if (runner) return runner.run(message);
  const { job }: { job: Job<unknown, unknown, unknown> } = await import(`./jobs/${process.argv[2]}.ts`);
  runner = await job.start(message);
  return undefined;
}

process.on("message", async (message) => {
  const reply = await toReply(() => handle(message)).catch((error) =>
    errorReply(new TickreelError("internal", messageOf(error))),
  );
  // A parent that has gone needs no reply.
  process.send?.(reply, () => {});
});

process.on("disconnect", async () => {
  await runner?.close?.();
  // Miniflare is still removing its temporary folder. This process ends by itself once that is done.
  setTimeout(() => process.exit(), LINGER_MS).unref();
});
