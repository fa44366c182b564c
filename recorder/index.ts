export { type Field, field } from "../room/engine/field.ts";
export { type ErrorCode, TickreelError } from "../room/errors.ts";
export type { Delivery, Sink } from "../room/recording/sink.ts";
export { type HttpSinkOptions, httpSink } from "./http-sink.ts";
export { type MemorySink, memorySink } from "./memory-sink.ts";
export { observe } from "./observe.ts";
export type { ObservedEntity, ObserveOptions, Observer, Receipt } from "./observer.ts";
export type { Loss } from "./upload-queue.ts";
