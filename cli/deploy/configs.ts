import { join } from "node:path";
import { PACKAGE_ROOT } from "../package-root.ts";
import type { WranglerConfig } from "../platform/wrangler-config.ts";

/** What one platform is called on Cloudflare. */
export interface Names {
  worker: string;
  jobsWorker: string;
  database: string;
  bucket: string;
  queues: string[];
}

/** Everything in `wrangler.toml` is named after the Worker, so another name makes a separate platform. */
function rename(config: WranglerConfig, name: string, declared: string): string {
  return name + declared.slice(config.name.length);
}

export function namesOf(config: WranglerConfig, name: string): Names {
  return {
    worker: name,
    jobsWorker: `${name}-jobs`,
    database: rename(config, name, config.d1_databases[0].database_name),
    bucket: rename(config, name, config.r2_buckets[0].bucket_name),
    queues: config.queues.consumers.map(({ queue }) => rename(config, name, queue)),
  };
}

/**
 * `wrangler.toml` as two Workers with the same code. One serves requests and rooms. The other consumes the queues,
 * so that an export never shares an isolate's 128 MB with a live room.
 */
export function deployedConfigs(
  config: WranglerConfig,
  names: Names,
  { databaseId, examples }: { databaseId: string; examples: boolean },
): Record<"main" | "jobs", object> {
  // The package is built already, and has no build script once it is installed.
  const { build: _build, migrations, triggers, durable_objects, queues, ...rest } = config;
  const queueName = (declared: string): string => rename(config, names.worker, declared);
  const producers = queues.producers.map((producer) => ({ ...producer, queue: queueName(producer.queue) }));
  const consumers = queues.consumers.map((consumer) => ({
    ...consumer,
    queue: queueName(consumer.queue),
    dead_letter_queue: consumer.dead_letter_queue && queueName(consumer.dead_letter_queue),
  }));
  const vars = { ...config.vars, TICKREEL_EXAMPLES: String(examples) };
  const shared = {
    ...rest,
    main: join(PACKAGE_ROOT, config.main),
    assets: { ...config.assets, directory: join(PACKAGE_ROOT, config.assets.directory) },
    r2_buckets: [{ ...config.r2_buckets[0], bucket_name: names.bucket }],
    d1_databases: [
      {
        ...config.d1_databases[0],
        database_name: names.database,
        database_id: databaseId,
        migrations_dir: join(PACKAGE_ROOT, config.d1_databases[0].migrations_dir),
      },
    ],
  };
  return {
    main: {
      ...shared,
      name: names.worker,
      vars,
      migrations,
      triggers,
      durable_objects,
      queues: { producers },
    },
    jobs: {
      ...shared,
      name: names.jobsWorker,
      workers_dev: false,
      routes: undefined,
      durable_objects: {
        bindings: durable_objects.bindings.map((object) => ({ ...object, script_name: names.worker })),
      },
      queues: { producers, consumers },
    },
  };
}
