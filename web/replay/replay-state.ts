import { computed, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals";
import type { VNode } from "preact";
import { type Survey, surveyOf } from "../../analysis/query/survey.ts";
import type { Entry } from "../../room/abi/entry.ts";
import { type Phase, phasesOf } from "../../room/recording/phases.ts";
import type { Mismatch } from "../../room/replay/difference.ts";
import { parameter } from "../address.ts";
import { type Mark, marksOf } from "./marks.ts";
import { type Check, checkSession, type PerfSamples, readPerf } from "./passes.ts";
import type { Replay } from "./recording.ts";
import { ReplayPlayer } from "./replay-player.ts";
import { sentLog } from "./sent-log.ts";

/** What a recording holds that can be read without replaying it. */
export interface Contents extends Survey {
  phases: Phase[];
  perf: PerfSamples;
}

/** A second picture, beside the replay's own. */
export interface Beside {
  /** What the replay's own picture is called next to it. */
  ownTitle: string;
  /** A `Pane`. */
  pane: VNode;
}

/** The state of the viewer for one recording. The screen's parts and its tools all read and change it here. */
export class ReplayState {
  readonly replay: Replay;
  readonly player: ReplayPlayer;
  /** Undefined until the recording has been read through. */
  readonly contents = signal<Contents>();
  /** Why the recording could not be read through or checked. */
  readonly checkError = signal<unknown>();
  /** The parameters of the address that `setting` gave out, by name. */
  readonly settings = signal<Record<string, Signal<string | undefined>>>({});
  /** A tool puts it here. It outlasts the tool's tab, until it is closed or another takes its place. */
  readonly beside = signal<Beside>();
  /** While another build plays beside this one: the fields that differ at a tick. */
  readonly differing = signal<{ tick: number; mismatches: Mismatch[] }>();
  /** What the replay of the whole session finds. */
  readonly checked: Promise<Check>;
  readonly #pass = signal<Check>();
  readonly #parts = new Map<unknown, unknown>();
  readonly #toolMarks = signal<Record<string, Mark[]>>({});

  /** The log as the point of view has it: all of it, or what that player was sent. */
  readonly log: ReadonlySignal<Entry[]> = computed(() => {
    const [contents, viewer] = [this.contents.value, this.player.viewer.value];
    if (!contents) return [];
    return viewer === null ? contents.log : sentLog(contents, viewer);
  });

  /** What a replay of the whole session found, together with the divergences that seeks have met since. */
  readonly check: ReadonlySignal<Check | undefined> = computed(() => {
    const pass = this.#pass.value;
    const all = [...this.player.divergences.value, ...(pass?.divergences ?? [])].sort(
      (a, b) => a.tick - b.tick,
    );
    return pass && { ...pass, divergences: all.filter(({ tick }, index) => tick !== all[index - 1]?.tick) };
  });

  /** The timeline's marks, in tick order. */
  readonly marks: ReadonlySignal<Mark[]> = computed(() =>
    [
      ...marksOf(this.contents.value, this.log.value, this.check.value),
      ...Object.values(this.#toolMarks.value).flat(),
    ].sort((a, b) => a.tick - b.tick),
  );

  constructor(replay: Replay) {
    this.replay = replay;
    this.player = new ReplayPlayer(replay, parameter("as") || null);
    const reading = this.#read();
    this.checked = this.#check();
    Promise.all([reading, this.checked]).catch((error: unknown) => {
      this.checkError.value = error;
    });
  }

  /** A piece of state that is kept in the address under this name, so that a reload or a link restores it. */
  setting(name: string): Signal<string | undefined> {
    const known = this.settings.peek()[name];
    if (known) return known;
    const setting = signal(parameter(name));
    this.settings.value = { ...this.settings.peek(), [name]: setting };
    return setting;
  }

  /** A tool's own state, which is made when first asked for and outlives the tool's tab. */
  part<Part>(Kind: new (state: ReplayState) => Part): Part {
    if (!this.#parts.has(Kind))
      this.#parts.set(
        Kind,
        untracked(() => new Kind(this)),
      );
    // Each is kept under its own class.
    return this.#parts.get(Kind) as Part;
  }

  /** Puts a tool's marks on the timeline, in place of those that it put there before. */
  setMarks(tool: string, marks: Mark[]): void {
    this.#toolMarks.value = { ...this.#toolMarks.peek(), [tool]: marks };
  }

  async #read(): Promise<void> {
    const { stream } = this.replay.background;
    const survey = await surveyOf(stream, { keepAll: true });
    this.contents.value = { ...survey, phases: await phasesOf(stream), perf: await readPerf(stream) };
  }

  async #check(): Promise<Check> {
    const pass = await checkSession(this.replay.background);
    this.#pass.value = pass;
    return pass;
  }
}
