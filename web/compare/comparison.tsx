import { effect, type Signal, signal, untracked } from "@preact/signals";
import { fieldMismatches } from "../../room/replay/difference.ts";
import { differenceText } from "../../room/replay/verdict.ts";
import { displayValue } from "../../room/replay/wording.ts";
import { LatestWork } from "../replay/latest-work.ts";
import type { ReplayState } from "../replay/replay-state.ts";
import { buildName, currentBuild } from "./builds.ts";
import { OtherPane } from "./other-pane.tsx";
import { type OtherRun, playOnBuild } from "./other-run.ts";

/** In place of a hash: whichever build the platform has now, also after a save or a publish. */
export const CURRENT = "current";
const POLL_MS = 2000;

/** The first difference in words. */
export function firstText({ replay }: ReplayState, { first, hash }: OtherRun): string | undefined {
  if (!first) return undefined;
  const [expected, actual] = [first.expected, first.actual].map((value) =>
    displayValue(replay.files.description, first, value),
  );
  return differenceText({ ...first, expected, actual }, [
    "as recorded",
    `on ${buildName(hash).toLowerCase()}`,
  ]);
}

/** The other build that the session is played on, beside its own. It outlives its tab. */
export class Comparison {
  /** A hash or `CURRENT`. */
  readonly choice: Signal<string | undefined>;
  /** The build that `choice` means. */
  readonly hash = signal<string>();
  /** Why the current build could not be learned. */
  readonly lookUpError = signal<unknown>();
  readonly run: LatestWork<OtherRun>;
  readonly #state: ReplayState;

  constructor(state: ReplayState) {
    this.#state = state;
    this.choice = state.setting("with");
    this.run = new LatestWork(state.replay);
    const stops = [
      effect(() => this.#resolve(this.choice.value)),
      effect(() => {
        const hash = this.hash.value;
        if (hash === undefined || hash === state.replay.stream.header.build) return this.run.clear();
        untracked(() => this.run.start((turn) => playOnBuild(state, hash, turn)));
      }),
      effect(() => {
        const { value: run } = this.run.outcome.value;
        return run && untracked(() => this.#show(run));
      }),
    ];
    state.replay.closed.addEventListener("abort", () => {
      for (const stop of stops) stop();
    });
  }

  close(): void {
    this.choice.value = undefined;
  }

  /** Keeps `hash` on what a choice means, until the result is called. */
  #resolve(choice: string | undefined): (() => void) | undefined {
    this.hash.value = choice === CURRENT ? undefined : choice || undefined;
    this.lookUpError.value = undefined;
    if (choice !== CURRENT) return undefined;
    let wanted = true;
    const look = async (): Promise<void> => {
      const found: { hash?: string; error?: unknown } = await currentBuild(
        this.#state.replay.stream.game,
      ).then(
        (hash) => ({ hash }),
        (error: unknown) => ({ error }),
      );
      if (!wanted) return;
      this.lookUpError.value = found.error;
      if (found.hash) this.hash.value = found.hash;
    };
    void look();
    const timer = setInterval(() => document.hidden || look(), POLL_MS);
    return () => {
      wanted = false;
      clearInterval(timer);
    };
  }

  /** Puts a run beside the picture, on the timeline and in the inspector, until the result is called. */
  #show(run: OtherRun): () => void {
    const state = this.#state;
    const { player: own, beside, differing } = state;
    const pane = <OtherPane key={run} state={state} run={run} onClose={() => this.close()} />;
    const ours = { ownTitle: "Recorded", pane };
    beside.value = ours;
    const message = firstText(state, run)?.replace(/^At tick \d+, /, "") ?? "";
    const marks = run.first ? [{ tick: run.first.tick, label: "first difference", message }] : [];
    state.setMarks(
      "compare",
      marks.map((mark) => ({ ...mark, tone: "warn" })),
    );
    const stops = [
      run.player.follow(own),
      effect(() => void (beside.value === ours || this.close())),
      effect(() => {
        const [{ tick }, theirs] = [own.shown.value, run.player.shown.value];
        if (run.player.playable(tick) !== tick || run.player.error.value) differing.value = undefined;
        // Until the other picture has caught up, what was found a moment ago stays.
        else if (theirs.tick === tick && theirs.viewer === own.shown.value.viewer) {
          const [expected, actual] = [own, run.player].map(({ scene }) => scene.mirror.entities);
          const worlds = { expected: { entities: expected ?? [] }, actual: { entities: actual ?? [] } };
          differing.value = { tick, mismatches: fieldMismatches(worlds, run.shared) };
        }
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      if (beside.peek() === ours) beside.value = undefined;
      differing.value = undefined;
      state.setMarks("compare", []);
    };
  }
}
