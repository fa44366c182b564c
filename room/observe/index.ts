export { type Field, field } from "../engine/field.ts";
export { type ErrorCode, TickreelError } from "../errors.ts";
export type { Delivery, Sink } from "../recording/sink.ts";
export type { Loss } from "./courier.ts";
export { type HttpSinkOptions, httpSink } from "./http-sink.ts";
export { type MemorySink, memorySink } from "./memory-sink.ts";
export { observe } from "./observe.ts";
export type { ObservedEntity, ObserveOptions, Observer, Receipt } from "./observer.ts";
