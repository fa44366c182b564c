/** Two runs may put one event, or one spawn, this many ticks apart. */
const MATCH_TICKS = 4;

/** Something that was predicted, and that the room has not yet confirmed. */
export interface Forecast {
  tick: number;
  /** Set if one of the player's inputs caused it. It then comes as late as that input does. */
  seq: number | undefined;
}

/**
 * Each rollback predicts the same things again, and then the room does them, a little earlier or later and with other
 * facts. They are matched one to one, so that each is news only once.
 */
export class Forecasts<T extends Forecast> {
  #open: T[] = [];
  /** Those that were predicted again since the last rollback. */
  readonly #repeated = new Set<T>();

  get open(): readonly T[] {
    return this.#open;
  }

  /** Closes and gives the forecast of something that the room did. Inputs up to `ack` may have caused it. */
  confirm(tick: number, isAlike: (forecast: T) => boolean, ack = -Infinity): T | undefined {
    const alike = this.#open.filter(isAlike);
    const match =
      alike.find((forecast) => (forecast.seq ?? Infinity) < ack + 1 && forecast.tick <= tick) ??
      nearest(alike, tick);
    if (match) this.#open.splice(this.#open.indexOf(match), 1);
    return match;
  }

  /** The world is back at `tick`. What the room has not confirmed well before then did not happen. */
  rollBack(tick: number): void {
    this.#open = this.#open.filter(
      (forecast) =>
        forecast.tick + MATCH_TICKS > tick || (forecast.seq !== undefined && this.#repeated.has(forecast)),
    );
    this.#repeated.clear();
  }

  /** Gives the forecast that an earlier run made of the same thing, or else this one. */
  predict(forecast: T, isAlike: (forecast: T) => boolean): T {
    const { tick, seq } = forecast;
    const alike = this.#open.filter((old) => old.seq === seq && !this.#repeated.has(old) && isAlike(old));
    const match = seq === undefined ? nearest(alike, tick) : alike[0];
    if (match) match.tick = tick;
    else this.#open.push(forecast);
    this.#repeated.add(match ?? forecast);
    return match ?? forecast;
  }
}

function nearest<T extends Forecast>(forecasts: T[], tick: number): T | undefined {
  const gap = (forecast: T): number => Math.abs(forecast.tick - tick);
  return forecasts.filter((forecast) => gap(forecast) <= MATCH_TICKS).sort((a, b) => gap(a) - gap(b))[0];
}
