import type { Entry } from "../../abi/entry.ts";
import type { Frame } from "../../abi/frame.ts";
import { splitCause } from "./causes.ts";
import { type Forecast, Forecasts } from "./forecasts.ts";

interface Spawn extends Forecast {
  /** Its cause, less the tick. */
  what: string;
  /** The cause that it had when it was first predicted. */
  cause: string;
}

interface FiredEvent extends Forecast {
  kind: string;
  /** Its entity's cause, if that has one, and otherwise its id. */
  subject: number | string | null;
}

/** Tells which spawns and events, in any run or frame, are the same one. */
export class Identities {
  readonly #spawns = new Forecasts<Spawn>();
  readonly #events = new Forecasts<FiredEvent>();
  /** The causes of the frame's entities, by id. */
  readonly #confirmed = new Map<number, string>();
  /** The same for the spawns since the reset, those that are gone again included. */
  readonly #predicted = new Map<number, string>();

  /** Takes in a frame before the world is reset to it, and gives those of its events that are news. */
  confirm(
    { tick, causes = {}, events = [], ack = Number.MAX_SAFE_INTEGER }: Frame,
    wasSeen: (id: number) => boolean,
  ): Entry[] {
    for (const [id, cause] of Object.entries(causes)) {
      if (this.#confirmed.has(Number(id))) continue;
      const parts = splitCause(cause);
      const match = parts && this.#spawns.confirm(parts.tick, ({ what }) => what === parts.what);
      this.#confirmed.set(Number(id), match?.cause ?? (parts ? this.#unused(cause) : cause));
    }
    const news = events.filter((event) => {
      const subject = this.#subjectOf(event);
      // An entity that came and went between two frames has no cause, and may be any predicted one.
      const isUnknown = typeof subject === "number" && !wasSeen(subject);
      const isAlike = (fired: FiredEvent): boolean =>
        fired.kind === event.kind &&
        (fired.subject === subject || (isUnknown && typeof fired.subject === "string"));
      return !this.#events.confirm(event.tick, isAlike, event.source === "onInput" ? ack : undefined);
    });
    this.#spawns.rollBack(tick);
    this.#events.rollBack(tick);
    this.#predicted.clear();
    return news;
  }

  /** Forgets the room's entities that have gone. */
  keepOnly(isAlive: (id: number) => boolean): void {
    for (const id of this.#confirmed.keys()) if (!isAlive(id)) this.#confirmed.delete(id);
  }

  /** A system's spawn keeps the cause that it first had, even if a late input has since moved it by a few ticks. */
  noteSpawn(id: number, cause: string): void {
    const parts = splitCause(cause);
    const spawn =
      parts &&
      this.#spawns.predict(
        { ...parts, seq: undefined, cause: this.#unused(cause) },
        ({ what }) => what === parts.what,
      );
    this.#predicted.set(id, spawn?.cause ?? cause);
  }

  /** Whether no earlier run has fired this event. `seq` is that of the input which logged it, if one did. */
  isNews(event: Entry, seq: number | undefined): boolean {
    const fired = { tick: event.tick, seq, kind: event.kind, subject: this.#subjectOf(event) };
    const isAlike = ({ kind, subject }: FiredEvent): boolean =>
      kind === fired.kind && subject === fired.subject;
    return this.#events.predict(fired, isAlike) === fired;
  }

  /** By id, the cause of each spawned entity that is confirmed, or is predicted and alive. */
  causes(isAlive: (id: number) => boolean): Record<number, string> {
    return Object.fromEntries([...this.#confirmed, ...[...this.#predicted].filter(([id]) => isAlive(id))]);
  }

  #subjectOf({ entity }: Entry): FiredEvent["subject"] {
    return entity === null ? null : (this.#predicted.get(entity) ?? this.#confirmed.get(entity) ?? entity);
  }

  /** A spawn that has moved to another tick still holds the cause of its first. */
  #unused(cause: string): string {
    const isTaken =
      this.#spawns.open.some((spawn) => spawn.cause === cause) ||
      [...this.#confirmed.values()].includes(cause);
    return isTaken ? this.#unused(`${cause}'`) : cause;
  }
}
