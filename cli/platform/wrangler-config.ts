import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { parseAs } from "../../room/parse.ts";
import { PACKAGE_ROOT } from "../package-root.ts";

const binding = z.string();

const configSchema = z.looseObject({
  name: z.string(),
  main: z.string(),
  compatibility_date: z.string(),
  compatibility_flags: z.array(z.string()).optional(),
  vars: z.record(z.string(), z.unknown()).optional(),
  assets: z.looseObject({ binding, directory: z.string(), html_handling: z.literal("none") }),
  d1_databases: z.tuple([
    z.looseObject({
      binding,
      database_name: z.string(),
      database_id: z.string(),
      migrations_dir: z.string(),
    }),
  ]),
  r2_buckets: z.tuple([z.looseObject({ binding, bucket_name: z.string() })]),
  queues: z.object({
    producers: z.array(z.looseObject({ binding, queue: z.string() })),
    consumers: z.array(
      z.looseObject({
        queue: z.string(),
        max_batch_size: z.int(),
        max_batch_timeout: z.number(),
        max_retries: z.int().optional(),
        dead_letter_queue: z.string().optional(),
      }),
    ),
  }),
  durable_objects: z.object({
    bindings: z.array(z.looseObject({ name: binding, class_name: z.string() })),
  }),
  worker_loaders: z.tuple([z.looseObject({ binding })]),
  ratelimits: z.array(
    z.looseObject({ name: binding, simple: z.object({ limit: z.int(), period: z.literal([10, 60]) }) }),
  ),
});

export type WranglerConfig = z.infer<typeof configSchema>;

/** `wrangler.toml`: the one place where the platform's bindings are declared. Loading wrangler to read it takes a second. */
export async function readWranglerConfig(): Promise<WranglerConfig> {
  const text = await readFile(join(PACKAGE_ROOT, "wrangler.toml"), "utf8");
  return parseAs(configSchema, parse(text), "internal", "wrangler.toml");
}
