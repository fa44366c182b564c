import { type Signal, signal } from "@preact/signals";
import { placeSchema, splitPlace } from "../../analysis/probe/place.ts";
import type { Isolate, ProbeResult } from "../../analysis/probe/probe.ts";
import { frameSandbox } from "../replay/frame-sandbox.ts";
import { LatestWork } from "../replay/latest-work.ts";
import type { ReplayState } from "../replay/replay-state.ts";

/** A line of the recorded source. */
export interface Line {
  file: string;
  line: number;
}

function isolateUntil(unwanted: AbortSignal): Isolate {
  return async (build, deadlineMs) => {
    unwanted.throwIfAborted();
    const closer = new AbortController();
    unwanted.addEventListener("abort", () => closer.abort());
    return { ...frameSandbox(build, closer.signal, deadlineMs), close: async () => closer.abort() };
  };
}

/** The probe: its line, its expression and its values. The address keeps one that has run, as `probe` and `print`. */
export class ProbeConsole {
  readonly at = signal<Line>();
  /** What is in the field. It stays when another line is chosen. */
  readonly draft: Signal<string>;
  readonly result: LatestWork<ProbeResult>;
  readonly #state: ReplayState;

  constructor(state: ReplayState) {
    this.#state = state;
    this.result = new LatestWork(state.replay);
    this.draft = signal(state.setting("print").peek() ?? "");
    const place = placeSchema.safeParse(state.setting("probe").peek()).data;
    if (place === undefined) return;
    this.at.value = splitPlace(place);
    this.run();
  }

  /** Moves the probe to a line, or takes it away. */
  place(at: Line | undefined): void {
    this.at.value = at;
    this.stop();
  }

  stop(): void {
    this.result.clear();
    this.#keep(undefined, undefined);
  }

  run(fromTick?: number): void {
    const [at, print] = [this.at.peek(), this.draft.peek()];
    if (!at || !print.trim()) return;
    this.#keep(`${at.file}:${at.line}`, print);
    const { background, recording } = this.#state.replay;
    this.result.start(async ({ stream, signal }) => {
      // The parser is large, and only a probe needs it.
      const { probe } = await import("../../analysis/probe/probe.ts");
      const session = { stream, sandbox: background.sandbox, build: recording.build };
      return probe({ ...session, ...at, print, fromTick, isolate: isolateUntil(signal) });
    });
  }

  #keep(place: string | undefined, print: string | undefined): void {
    this.#state.setting("probe").value = place;
    this.#state.setting("print").value = print;
  }
}
