import { Runtime, serializeConfig } from "../miniflare.ts";

/*
 * workerd runs every isolate on one thread, and on a two-core machine V8 has one helper thread for them all.
 * A compiler on the helper can wait for one isolate to collect garbage, while the main thread, in another isolate,
 * spins until the helper has swept. The runtime then freezes for good; large exports bring this about.
 * These flags keep both kinds of work on the main thread.
 */
const V8_FLAGS = ["--single-threaded-gc", "--no-concurrent-sparkplug"];

/*
 * The flags are a field of workerd's config, which this Miniflare has no option for. The config is a Cap'n Proto
 * message (https://capnproto.org/encoding.html): a table of sizes, then segments of 8-byte words.
 */
const WORD = 8;
const FAR_POINTER = 2;
/** `Config.v8Flags` is the third of its struct's pointers. */
const FLAGS_POINTER = 2;

const tableBytes = (segments: number): number => Math.ceil((segments + 1) / 2) * WORD;

/** The word of a message's first segment that holds the pointer to the flags. */
function flagsWord(message: Buffer, start: number): number {
  const rootOffset = message.readInt32LE(start) >> 2;
  const dataWords = message.readUInt16LE(start + 4);
  return 1 + rootOffset + dataWords + FLAGS_POINTER;
}

/** Appends a config that holds only the flags as one more segment, and points the real config's field at it. */
function withV8Flags(config: Buffer, v8Flags: string[]): Buffer {
  const extra = serializeConfig({ v8Flags }).subarray(tableBytes(1));
  const segments = config.readUInt32LE(0) + 1;
  const table = Buffer.alloc(tableBytes(segments + 1));
  config.copy(table, 0, 0, 4 * (segments + 1));
  table.writeUInt32LE(segments, 0);
  table.writeUInt32LE(extra.length / WORD, 4 * (segments + 1));

  const message = Buffer.concat([table, config.subarray(tableBytes(segments)), extra]);
  const field = table.length + flagsWord(message, table.length) * WORD;
  message.writeUInt32LE((flagsWord(extra, 0) << 3) | FAR_POINTER, field);
  message.writeUInt32LE(segments, field + 4);
  return message;
}

const { updateConfig } = Runtime.prototype;

/** Every runtime that this process starts from now on gets the flags. */
export function useV8Flags(flags: string[] = V8_FLAGS): void {
  Runtime.prototype.updateConfig = function (config, ...rest) {
    return updateConfig.call(this, withV8Flags(config, flags), ...rest);
  };
}
