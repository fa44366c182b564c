import type { SessionItem, SessionPage } from "../../room/protocol/session.ts";
import { counted, formatDuration } from "../../room/units.ts";
import type { Platform } from "../platform/client.ts";
import { print } from "../terminal/output.ts";

/** Prints what happens to the newest sessions: their start, their flags and their end. */
export class SessionFeed {
  readonly #platform: Platform;
  readonly #linkTo: (path: string) => string;
  #known: Map<string, SessionItem> | undefined;

  constructor(platform: Platform, linkTo: (path: string) => string) {
    this.#platform = platform;
    this.#linkTo = linkTo;
  }

  /** Whether any session was live when last seen. */
  get anyLive(): boolean {
    return [...(this.#known?.values() ?? [])].some(({ live }) => live);
  }

  /** Prints what has changed since the previous call. The first call prints nothing. */
  async poll(signal?: AbortSignal): Promise<void> {
    const { sessions } = await this.#platform.json<SessionPage>("GET", "/sessions", { signal });
    const known = this.#known;
    if (known) for (const session of sessions.toReversed()) this.#tell(session, known.get(session.id));
    this.#known = new Map([...(known ?? []), ...sessions.map((session) => [session.id, session] as const)]);
  }

  #tell({ id, game, live, flags, durationMs, inputs }: SessionItem, before?: SessionItem): void {
    const replay = `/play/${game}?replay=${id}`;
    if (!before) print(`Session ${id} of ${game}: ${this.#linkTo(replay)}`);
    const told = new Set(before?.flags.map((flag) => JSON.stringify(flag)));
    for (const { tick, kind, message } of flags.filter((flag) => !told.has(JSON.stringify(flag)))) {
      print(
        `Session ${id}, ${kind} at tick ${tick}: ${message}`,
        `  ${this.#linkTo(`${replay}&tick=${tick}`)}`,
      );
    }
    if (before?.live && !live) {
      print(
        `Session ${id} ended after ${formatDuration(durationMs / 1000)} and ${counted(inputs, "input")}.`,
      );
    }
  }
}
