import type { Change, Place } from "../abi/simulation.ts";

/** Told of a change. `site` was made on the line to blame, if that is not the running one. */
export type Observer = (change: Omit<Change, keyof Place>, site?: Error) => void;

/** Whether a change is to this field of this entity, or is the entity's spawn or despawn. */
export function isWatched(
  change: Omit<Change, keyof Place>,
  { id, field }: { id: number; field: string },
): boolean {
  return change.id === id && (change.field === field || change.field === null);
}

/**
 * Whether the game's code may write right now. Game code never yields, so one guard serves every simulation;
 * and entities that share their accessors across simulations keep the game's compiled code fast.
 */
export const writeGuard: {
  /** What a write is refused for, or null while a hook or system that may write is running. */
  refusal: string | null;
  /** Told of each write during a trace. */
  observer: Observer | null;
  /** Writes are allowed and unobserved: all that a setter's fast path needs to know. */
  open: boolean;
} = { refusal: "the world changes only inside its hooks and systems", observer: null, open: false };

/** Runs `work` with the guard set so, then sets it back. */
export function withWriteGuard<T>(refusal: string | null, observer: Observer | null, work: () => T): T {
  const { refusal: oldRefusal, observer: oldObserver, open: wasOpen } = writeGuard;
  writeGuard.refusal = refusal;
  writeGuard.observer = observer;
  writeGuard.open = refusal === null && observer === null;
  try {
    return work();
  } finally {
    writeGuard.refusal = oldRefusal;
    writeGuard.observer = oldObserver;
    writeGuard.open = wasOpen;
  }
}

/** Throws unless the running code may change the world. */
export function requireWritable(verb: string, object = "the world"): void {
  if (writeGuard.refusal !== null) throw new TypeError(`cannot ${verb} ${object}: ${writeGuard.refusal}`);
}

/** Throws if the game's code returned a promise, and otherwise gives what it returned. */
export function refusePromise<T>(result: T): T {
  if (result === undefined || !(result instanceof Promise)) return result;
  // Whatever it goes on to write is refused, and that second error would only hide this one.
  result.catch(() => {});
  throw new TypeError("it returned a promise, but a tick cannot wait; a game's code must not be async");
}
