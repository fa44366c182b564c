import { QUEUES_PLUGIN, Runtime, SharedBindings, serializeConfig } from "./miniflare.ts";

const TUNING = {
  /*
   * workerd runs every isolate on one thread, and on a two-core machine V8 has one helper thread for them all.
   * A compiler on the helper can wait for one isolate to collect garbage, while the main thread, in another isolate,
   * spins until the helper has swept. The runtime then freezes for good; large exports bring this about.
   * These flags keep both kinds of work on the main thread.
   */
  v8Flags: ["--single-threaded-gc", "--no-concurrent-sparkplug"],
  // The local R2 passes every chunk of a large file through JavaScript. This makes them larger than 4 KB.
  autogates: ["workerd-autogate-updated-auto-allocate-chunk-size"],
};

type Tuning = typeof TUNING;

/*
 * These are fields of workerd's config, which this Miniflare has no option for. The config is a Cap'n Proto
 * message (https://capnproto.org/encoding.html): a table of sizes, then segments of 8-byte words.
 */
const WORD = 8;
const FAR_POINTER = 2;
/** Each field's place among the pointers of the `Config` struct. */
const POINTERS: Record<keyof Tuning, number> = { v8Flags: 2, autogates: 4 };

const tableBytes = (segments: number): number => Math.ceil((segments + 1) / 2) * WORD;

/** The word of a message's first segment that holds the config's first pointer. */
function pointersWord(message: Buffer, start: number): number {
  const rootOffset = message.readInt32LE(start) >> 2;
  const dataWords = message.readUInt16LE(start + 4);
  return 1 + rootOffset + dataWords;
}

/** Appends a config that holds only the tuning as one more segment, and points the real config's fields at it. */
export function withTuning(config: Buffer, tuning: Tuning = TUNING): Buffer {
  const extra = serializeConfig(tuning).subarray(tableBytes(1));
  const segments = config.readUInt32LE(0) + 1;
  const table = Buffer.alloc(tableBytes(segments + 1));
  config.copy(table, 0, 0, 4 * (segments + 1));
  table.writeUInt32LE(segments, 0);
  table.writeUInt32LE(extra.length / WORD, 4 * (segments + 1));

  const message = Buffer.concat([table, config.subarray(tableBytes(segments)), extra]);
  for (const pointer of Object.values(POINTERS)) {
    const field = table.length + (pointersWord(message, table.length) + pointer) * WORD;
    message.writeUInt32LE(((pointersWord(extra, 0) + pointer) << 3) | FAR_POINTER, field);
    message.writeUInt32LE(segments, field + 4);
  }
  return message;
}

const { updateConfig } = Runtime.prototype;
const { getServices } = QUEUES_PLUGIN;

/*
 * The local queue sends this process a log line after each message, and delivers the next only once that is answered.
 * If the process is busy or suspended for a few seconds the connection is dropped, and the queue stops for good.
 * Nothing reads those lines, and without the binding none is sent.
 */
const queuesWithoutLog: typeof getServices = async (options) => {
  const services = await getServices(options);
  for (const service of Array.isArray(services) ? services : []) {
    if (!("worker" in service) || !service.worker) continue;
    const { bindings } = service.worker;
    service.worker.bindings = bindings?.filter(({ name }) => name !== SharedBindings.MAYBE_SERVICE_LOOPBACK);
  }
  return services;
};

/** Every runtime that this process starts from now on gets the tuning. */
export function tuneRuntimes(changes: Partial<Tuning> = {}): void {
  QUEUES_PLUGIN.getServices = queuesWithoutLog;
  Runtime.prototype.updateConfig = function (config, ...rest) {
    return updateConfig.call(this, withTuning(config, { ...TUNING, ...changes }), ...rest);
  };
}
