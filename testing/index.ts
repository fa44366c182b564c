export { type HttpSinkOptions, httpSink } from "../recorder/http-sink.ts";
export { type MemorySink, memorySink } from "../recorder/memory-sink.ts";
export { fileSink } from "../recorder/node.ts";
export type { Entry, Failure } from "../room/abi/entry.ts";
export { type ErrorCode, TickreelError } from "../room/errors.ts";
export type { Sink } from "../room/recording/sink.ts";
export { openReplay } from "./open-replay.ts";
export { simulate } from "./simulate.ts";
export type { Replay, ReplayOptions, SimulateOptions, Simulator } from "./types.ts";
