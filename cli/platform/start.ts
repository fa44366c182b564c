import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { WorkerOptions } from "miniflare";
import { TickreelError } from "../../room/errors.ts";
import type { Lag } from "../../room/protocol/lag.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { warn } from "../terminal/output.ts";
import { Miniflare, MiniflareCoreError, Response } from "./miniflare.ts";
import { ownerTokenOf } from "./state.ts";
import { tuneRuntimes } from "./tuning.ts";
import { readWranglerConfig } from "./wrangler-config.ts";

/** What workerd prints when a browser leaves a page in mid-request. */
const HANG_UP = /kj::getCaughtExceptionAsKj\(\) = \S+ disconnected:/;
/** A screenful of workerd's own addresses, which follows each of its errors. */
const NATIVE_STACK = /\n?^stack: .*workerd@.*/gm;

export interface PlatformSettings {
  /** The folder that holds R2, D1 and the rooms' storage. */
  state: string;
  /** A bundle of the Worker other than the built one. */
  main?: string;
  /** A free one by default. */
  port?: number;
  /** The owner's token; by default the state folder's own. Null configures none. */
  token?: string | null;
  /** Whose rules apply. The default is "local". */
  access?: "local" | "lan" | "private" | "deployed";
  /** Listen on every interface, not only on loopback. */
  lan?: boolean;
  /** False leaves the stored rooms asleep: their storage is not opened, so none of their alarms fires. */
  rooms?: boolean;
  /** Says that the runtime before this one hung, so that the rooms which were running flag their sessions. */
  afterHang?: boolean;
  /** A network to simulate on the rooms' sockets. */
  lag?: Lag | undefined;
  /** `/health` is not answered before this resolves. */
  loaded?: Promise<unknown>;
  /** Gets each line that the Worker or a game prints. They go to stderr by default. */
  onLog?(line: string): void;
}

export interface StartedPlatform {
  url: string;
  token: string;
  /** The runtime itself, for a look at its bindings. */
  miniflare: Miniflare;
  /** Ends the runtime with SIGKILL, as a crash would. */
  close(): Promise<void>;
}

/** The Worker as `wrangler dev` would run it, under the same names, so that both read one state folder. */
async function workerOptions(bundle: string | undefined): Promise<WorkerOptions> {
  const { name, assets, queues, ...config } = await readWranglerConfig();
  const [database] = config.d1_databases;
  const [bucket] = config.r2_buckets;
  const main = bundle ?? join(PACKAGE_ROOT, config.main);
  const modulesRoot = dirname(main);
  const wasm = (await readdir(modulesRoot)).filter((file) => file.endsWith(".wasm"));
  return {
    name,
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    modulesRoot,
    modules: [
      { type: "ESModule", path: main },
      ...wasm.map((file) => ({ type: "CompiledWasm" as const, path: join(modulesRoot, file) })),
    ],
    assets: {
      binding: assets.binding,
      directory: join(PACKAGE_ROOT, assets.directory),
      routerConfig: { has_user_worker: true, invoke_user_worker_ahead_of_assets: true },
      assetConfig: { html_handling: assets.html_handling },
    },
    d1Databases: { [database.binding]: database.database_id },
    r2Buckets: { [bucket.binding]: bucket.bucket_name },
    durableObjects: Object.fromEntries(
      config.durable_objects.bindings.map((object) => [
        object.name,
        { className: object.class_name, useSQLite: true },
      ]),
    ),
    workerLoaders: { [config.worker_loaders[0].binding]: {} },
    ratelimits: Object.fromEntries(config.ratelimits.map(({ name, simple }) => [name, { simple }])),
    queueProducers: Object.fromEntries(queues.producers.map(({ binding, queue }) => [binding, queue])),
    queueConsumers: Object.fromEntries(
      queues.consumers.map((consumer) => [
        consumer.queue,
        {
          maxBatchSize: consumer.max_batch_size,
          maxBatchTimeout: consumer.max_batch_timeout,
          maxRetries: consumer.max_retries,
          deadLetterQueue: consumer.dead_letter_queue,
        },
      ]),
    ),
  };
}

/** Stands before the Worker's `/health`, which cannot know of the games that are still on their way to it. */
function healthGate(
  { name = "", compatibilityDate }: WorkerOptions,
  loaded: Promise<unknown>,
): WorkerOptions {
  return {
    name: `${name}-health`,
    compatibilityDate,
    routes: ["*/health"],
    modules: true,
    script: `export default {
      fetch: (request, env) => env.LOADED.fetch(request.url).then(() => env.PLATFORM.fetch(request)),
    };`,
    serviceBindings: { PLATFORM: name, LOADED: () => loaded.then(() => new Response()) },
  };
}

/** Runs the built Worker in workerd, on local R2, D1 and queues. */
export async function startPlatform(settings: PlatformSettings): Promise<StartedPlatform> {
  const { state, port = 0, access = "local", lan = false, rooms = true, loaded, onLog = warn } = settings;
  const token = settings.token === undefined ? await ownerTokenOf(state) : (settings.token ?? "");
  const bindings = {
    TICKREEL_ACCESS: access,
    TICKREEL_AFTER_HANG: settings.afterHang ?? false,
    ...(settings.lag && { TICKREEL_LAG: { ...settings.lag } }),
    ...(token && { TICKREEL_TOKEN: token }),
  };
  const worker = { ...(await workerOptions(settings.main)), bindings };
  tuneRuntimes();
  const miniflare = new Miniflare({
    workers: loaded ? [worker, healthGate(worker, loaded)] : [worker],
    host: lan ? "0.0.0.0" : "127.0.0.1",
    port,
    cf: false,
    defaultPersistRoot: join(state, "v3"),
    durableObjectsPersist: rooms ? undefined : false,
    structuredWorkerdLogs: true,
    handleStructuredLogs: ({ message }: { message: string }) => {
      const line = message.replace(NATIVE_STACK, "");
      if (line && !HANG_UP.test(line)) onLog(line);
    },
  });
  try {
    const address = await miniflare.ready;
    return { url: `http://127.0.0.1:${address.port}`, token, miniflare, close: () => miniflare.dispose() };
  } catch (cause) {
    // It rejects again with the same cause, once it has let go of everything.
    await miniflare.dispose().catch(() => {});
    if (!(cause instanceof MiniflareCoreError)) throw cause;
    const message =
      cause.code === "ERR_ADDRESS_IN_USE"
        ? `port ${port} is in use; name another, or leave out --port to take a free one`
        : `the local runtime did not start: ${cause.message}`;
    throw new TickreelError("unavailable", message, { cause });
  }
}
