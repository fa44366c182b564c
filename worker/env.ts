/** The bindings that `wrangler.toml` declares. */
export interface Env {
  DB: D1Database;
  BUCKET: R2Bucket;
  JOBS: Queue;
  ROOMS: DurableObjectNamespace;
  LOADER: WorkerLoader;
  ASSETS: Fetcher;
  /** The owner's token. */
  TICKREEL_TOKEN?: string;
  /** Unset means "deployed". */
  TICKREEL_ACCESS?: "deployed" | "local" | "lan";
}
