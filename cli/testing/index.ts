export type { Entry, Failure } from "../../room/abi/entry.ts";
export { type ErrorCode, TickreelError } from "../../room/errors.ts";
export { type HttpSinkOptions, httpSink } from "../../room/observe/http-sink.ts";
export { type MemorySink, memorySink } from "../../room/observe/memory-sink.ts";
export type { Sink } from "../../room/recording/sink.ts";
export { fileSink } from "../recorder-node.ts";
export { openReplay } from "./open-replay.ts";
export { simulate } from "./simulate.ts";
export type { Replay, ReplayOptions, SimulateOptions, Simulator } from "./types.ts";
