import type { SessionItem, SessionPage } from "../../room/protocol/session.ts";
import { counted, formatDuration } from "../../room/units.ts";
import type { Platform } from "../platform/client.ts";
import { fetchLog } from "../platform/follow-log.ts";
import { print } from "../terminal/output.ts";

/** Prints what happens to the newest sessions: their start, their flags, what their players' predictors lack, and their end. */
export class SessionFeed {
  readonly #platform: Platform;
  readonly #linkTo: (path: string) => string;
  readonly #isPredicted: (game: string) => boolean;
  /** Every player's client reports the same problems. */
  readonly #problems = new Set<string>();
  #known: Map<string, SessionItem> | undefined;

  constructor(platform: Platform, linkTo: (path: string) => string, isPredicted: (game: string) => boolean) {
    this.#isPredicted = isPredicted;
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
    for (const session of sessions)
      if (session.live && this.#isPredicted(session.game)) await this.#tellProblems(session);
  }

  async #tellProblems({ id, game, build }: SessionItem): Promise<void> {
    for (const { facts } of (await fetchLog(this.#platform, id, { kind: "prediction" })).entries) {
      const { message } = JSON.parse(facts);
      if (!this.#problems.has(`${build} ${message}`)) print(`Prediction in ${game}: ${message}`);
      this.#problems.add(`${build} ${message}`);
    }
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
