/** Every cause of a `TickreelError`. */
export type ErrorCode =
  /** A game's declaration breaks a rule of `defineGame`. */
  | "invalid-game"
  /** A game folder does not compile. */
  | "build-failed"
  /** Bytes that were offered as a build are not one, or do not have the hash they claim. */
  | "invalid-build"
  /** The session's build has not reached the platform, or is not in the file. */
  | "build-missing"
  /** An input, or a line of an input script, does not fit the game's declaration. */
  | "invalid-input"
  /** A segment or a track segment does not have its format's shape. */
  | "invalid-segment"
  /** Bytes that were offered as a recording are not one, or stored ones are damaged. */
  | "invalid-recording"
  /** An argument, a query parameter or a request's body is wrong. */
  | "invalid-request"
  /** Written by a newer Tickreel. */
  | "unsupported-format"
  /** The code declares other kinds or fields than the recording holds. */
  | "schema-mismatch"
  /** No such session, game, room, build or file. */
  | "not-found"
  /** The session has no such entity or kind. */
  | "unknown-entity"
  /** The entity's kind has no such field. */
  | "unknown-field"
  /** A tick outside the session, or inside one of its gaps. */
  | "out-of-range"
  /** No keyframe of the session has arrived yet. */
  | "not-watchable"
  /** There is no fault or broken invariant to shrink. */
  | "no-failure"
  /** The session was observed, so its code and inputs are not known. */
  | "observed-session"
  /** The request contradicts what is stored, or the room's state. */
  | "conflict"
  /** The session was deleted or swept, and takes no more segments. */
  | "deleted"
  /** The request has no valid token. */
  | "unauthorized"
  /** The token, `Host` or `Origin` may not do this. */
  | "forbidden"
  /** Past a limit of size. */
  | "too-large"
  /** Past a limit of number or rate. */
  | "too-many"
  /** The game's code threw where no tick could carry the fault, such as in a resource's `load`. */
  | "game-fault"
  /** The game's code did not return; most likely an endless loop. */
  | "game-stuck"
  /** The sandbox no longer holds the simulation. Restore it from a keyframe. */
  | "simulation-lost"
  /** The platform cannot be reached or is not ready. Trying again may help. */
  | "unavailable"
  /** A bug in Tickreel, or a failure of what it runs on. */
  | "internal";

/** The one error that Tickreel throws. Programs read `code`; people read `message`. */
export class TickreelError extends Error {
  override readonly name = "TickreelError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
