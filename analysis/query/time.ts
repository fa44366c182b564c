import { TickreelError } from "../../room/errors.ts";
import type { Stream, TickRange } from "../../room/recording/stream.ts";

/** `t * tickRate` may miss a whole number by rounding: 4.1 s at 30 Hz gives 122.99999999999999. */
const TICK_TOLERANCE = 1e-6;

/** A moment, in seconds of play or as a tick. */
export interface Moment {
  t?: number;
  tick?: number;
}

/** A span of play, in seconds or ticks. Both ends are included, and default to the session's. */
export interface Period {
  from?: number;
  to?: number;
  fromTick?: number;
  toTick?: number;
}

export function secondsAt({ header }: Stream, tick: number): number {
  return tick / header.tickRate;
}

/** From the session's first tick to the last that has arrived. */
export function extentOf({ header, index }: Stream): TickRange {
  const fromTick = index[0]?.seq === 0 ? index[0].startTick : (header.firstTick ?? 0);
  return { fromTick, toTick: index.reduce((last, { endTick }) => Math.max(last, endTick), fromTick) };
}

function refuseBoth(seconds: Record<string, number | undefined>, ticks: typeof seconds): void {
  const given = Object.entries({ ...seconds, ...ticks }).filter(([, value]) => value !== undefined);
  if (given.length < 2) return;
  const names = given.map(([name]) => name).join(" and ");
  throw new TickreelError("invalid-request", `${names} name the same moment; give only one of them`);
}

function outside(stream: Stream, what: string): string {
  const { fromTick, toTick } = extentOf(stream);
  const [from, to] = [fromTick, toTick].map((tick) => Number(secondsAt(stream, tick).toFixed(3)));
  return `${what} is outside session ${stream.header.session}, which has ticks ${fromTick} to ${toTick} (${from} s to ${to} s)`;
}

function lastTickBy({ header }: Stream, seconds: number): number {
  return Math.floor(seconds * header.tickRate + TICK_TOLERANCE);
}

/** The tick whose state holds at a moment. With no moment, the last tick. */
export function tickOf(stream: Stream, { t, tick }: Moment): number {
  refuseBoth({ t }, { tick });
  const { fromTick, toTick } = extentOf(stream);
  const found = t === undefined ? (tick ?? toTick) : lastTickBy(stream, t);
  if (found >= fromTick && found <= toTick) return found;
  throw new TickreelError("out-of-range", outside(stream, t === undefined ? `tick ${tick}` : `t = ${t} s`));
}

/** The session's ticks that fall within a period. There are none when it lies between two, or outside them all. */
export function rangeOf(stream: Stream, { from, to, fromTick, toTick }: Period): TickRange {
  refuseBoth({ from }, { fromTick });
  refuseBoth({ to }, { toTick });
  const { tickRate } = stream.header;
  const start = from === undefined ? (fromTick ?? Number.NEGATIVE_INFINITY) : from * tickRate;
  const end = to === undefined ? (toTick ?? Number.POSITIVE_INFINITY) : to * tickRate;
  if (start > end + TICK_TOLERANCE) {
    throw new TickreelError("invalid-request", "the period starts after it ends; swap its two ends");
  }
  const extent = extentOf(stream);
  return {
    fromTick: Math.max(extent.fromTick, Math.ceil(start - TICK_TOLERANCE)),
    toTick: Math.min(extent.toTick, Math.floor(end + TICK_TOLERANCE)),
  };
}

/** A message, if the range from `rangeOf` lies outside the session. */
export function outsideText(stream: Stream, { fromTick, toTick }: TickRange): string | undefined {
  const extent = extentOf(stream);
  if (fromTick > extent.toTick) return outside(stream, `the period from tick ${fromTick}`);
  return toTick < extent.fromTick ? outside(stream, `the period up to tick ${toTick}`) : undefined;
}

/** The ticks whose state holds during a period. Between two ticks, that is the earlier one. */
export function stateRangeOf(stream: Stream, period: Period): TickRange {
  const range = rangeOf(stream, period);
  const problem = outsideText(stream, range);
  if (problem) throw new TickreelError("out-of-range", problem);
  return { ...range, fromTick: Math.min(range.fromTick, range.toTick) };
}
