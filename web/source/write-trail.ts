import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { listWrites, type Write, type WriteList } from "../../room/replay/writes.ts";
import { LatestWork } from "../replay/latest-work.ts";
import type { ReplayState } from "../replay/replay-state.ts";
import { askedWhy, type WhyQuestion } from "../replay/subject.ts";

const FIRST_WRITES = 200;
/** How much longer the list gets, each time that its reader comes to the end. */
const GROWTH = 5;

/** The writes to the value that was asked about, and the one of them that is on show. */
export class WriteTrail {
  readonly question: ReadonlySignal<WhyQuestion | undefined>;
  readonly list: LatestWork<WriteList>;
  /** The latest first. */
  readonly writes: ReadonlySignal<Write[]> = computed(
    () => this.list.outcome.value.value?.writes.toReversed() ?? [],
  );
  readonly index = signal(0);
  readonly chosen: ReadonlySignal<Write | undefined> = computed(() => this.writes.value[this.index.value]);
  /** The list is open. */
  readonly listed = signal(false);
  readonly #state: ReplayState;

  constructor(state: ReplayState) {
    this.#state = state;
    this.list = new LatestWork(state.replay);
    const asked = state.setting("why");
    this.question = computed(() => askedWhy(asked.value));
    effect(() => {
      const question = this.question.value;
      this.index.value = 0;
      untracked(() => (question ? this.#load(question, FIRST_WRITES) : this.list.clear()));
    });
  }

  /** Shows a write, and goes to its tick. */
  choose(index: number): void {
    const [writes, question] = [this.writes.value, this.question.value];
    const write = writes[index];
    if (!write || !question) return;
    this.index.value = index;
    this.#state.player.visit(write.tick);
    const { value, busy } = this.list.outcome.value;
    if (index === writes.length - 1 && value?.cut && !busy)
      this.#load(question, writes.length * GROWTH, value);
  }

  close(): void {
    this.#state.setting("why").value = undefined;
  }

  #load({ subject: { id, field }, tick }: WhyQuestion, limit: number, known?: WriteList): void {
    const { sandbox } = this.#state.replay.background;
    this.list.start(({ stream, show }) => {
      const onProgress = (list: WriteList): void => {
        if (list.writes.length > (known?.writes.length ?? 0)) show(list);
      };
      return listWrites({ stream, sandbox, id, field, tick, limit, onProgress });
    }, known);
  }
}
