import { effect, type Signal, signal } from "@preact/signals";
import { tooSlow } from "../../analysis/sql/errors.ts";
import { type QueryResult, readQuery } from "../../analysis/sql/query.ts";
import { TickreelError } from "../../room/errors.ts";
import type { ReplayState } from "../replay/replay-state.ts";
import { toast } from "../ui/toast.tsx";
import { marksOfRows } from "./result-shape.ts";
import { SessionTables, type Timing } from "./session-tables.ts";

/** How long a query may run, not counting the replay that loads its tables. */
const LIMIT_SECONDS = 15;
/** Cloudflare refuses an address of more than 16 KB. */
const MAX_LINKED_LENGTH = 12_000;

export interface Outcome {
  result?: QueryResult;
  error?: unknown;
  /** From the press to the answer. */
  ms?: number;
}

/** The SQL tool's state. It outlives the tab, so that a result stays on the timeline. */
export class SqlConsole {
  /** What is in the editor. */
  readonly draft: Signal<string>;
  /** "plot" or "heat", if the result is not shown as a table. */
  readonly shownAs: Signal<string | undefined>;
  /** "on", if the result's rows are marked on the timeline. */
  readonly marking: Signal<string | undefined>;
  /** What a query that is under way waits for. */
  readonly progress = signal<string>();
  readonly outcome = signal<Outcome>({});
  readonly #state: ReplayState;
  #engine: { tables: Promise<SessionTables>; closer: AbortController } | undefined;
  /** Counts runs, so that one that was overtaken shows nothing. */
  #runs = 0;

  constructor(state: ReplayState) {
    this.#state = state;
    this.draft = signal(state.setting("sql").peek() ?? "");
    this.shownAs = state.setting("sqlAs");
    this.marking = state.setting("sqlMarks");
    state.replay.closed.addEventListener("abort", () => this.stop());
    effect(() => {
      const { result } = this.outcome.value;
      state.setMarks("sql", result && this.marking.value ? marksOfRows(result, state.player.range) : []);
    });
    if (this.draft.peek()) void this.run();
    // DuckDB starts while the first query is typed. If it cannot, that query says so.
    else this.#tables().catch(() => {});
  }

  /** Runs the draft, and puts it in the address. */
  async run(): Promise<void> {
    if (this.progress.peek()) this.stop();
    const run = ++this.#runs;
    const text = this.draft.peek();
    const fits = String(new URLSearchParams({ text })).length <= MAX_LINKED_LENGTH;
    if (!fits) toast("This query is too long to be kept in the link", "warn");
    this.#state.setting("sql").value = fits ? text : undefined;
    const startMs = performance.now();
    const outcome: Outcome = await this.#ask(text).then(
      (result) => ({ result, ms: performance.now() - startMs }),
      (error) => ({ error }),
    );
    if (run !== this.#runs) return;
    // Only a fault of the query itself leaves DuckDB fit for the next.
    const { error } = outcome;
    if (error && !(error instanceof TickreelError && ["invalid-request", "forbidden"].includes(error.code)))
      this.#close();
    this.outcome.value = outcome;
    this.progress.value = undefined;
  }

  /** Ends the query that is under way. */
  stop(): void {
    this.#runs += 1;
    this.#close();
    this.outcome.value = {};
    this.progress.value = undefined;
  }

  async #ask(text: string): Promise<QueryResult> {
    const query = readQuery(text);
    this.progress.value = "Starting DuckDB…";
    const tables = await this.#tables();
    this.progress.value = "Replaying the session…";
    const timed: Timing = (run) => {
      this.progress.value = "Running…";
      const advice = "ask for less, or use `tickreel sql`";
      const timer = setTimeout(() => this.#close(tooSlow(LIMIT_SECONDS, advice)), LIMIT_SECONDS * 1000);
      return run().finally(() => clearTimeout(timer));
    };
    return tables.ask(query, timed);
  }

  #tables(): Promise<SessionTables> {
    const closer = new AbortController();
    this.#engine ??= { tables: SessionTables.open(this.#state, closer.signal), closer };
    return this.#engine.tables;
  }

  #close(reason?: unknown): void {
    this.#engine?.closer.abort(reason);
    this.#engine = undefined;
  }
}
