import type { Entry, Failure } from "../abi/entry.ts";
import type { Hit, Outcome, SaveOperation, WatchedStage } from "../abi/simulation.ts";
import { KB, MAX_ENTRIES_PER_TICK, MAX_FINDINGS_BYTES } from "../limits.ts";
import { weightOf } from "../weight.ts";
import { factsText } from "./log.ts";

/** A run stops once its log, cues and saves weigh this much, so that its outcome fits in a message and in a segment. */
const WEIGHT_BUDGET = 512 * KB;
/** Roughly what an entry weighs besides its facts. */
const ENTRY_WEIGHT = 100;
/** Where no view is drawing, nothing takes the broadcasts. */
const MAX_WAITING_BROADCASTS = 256;

type Lists = Pick<Outcome, "checksums" | "log" | "failures" | "refusals" | "unsupported" | "writes" | "hits">;

function emptyLists(): Lists {
  return { checksums: [], log: [], failures: [], refusals: [], unsupported: [] };
}

/** What has happened in a simulation that its host has not yet been told. */
export class OutcomeBuffer {
  lists = emptyLists();
  #broadcasts: Entry[] = [];
  #saves: SaveOperation[] = [];
  #weight = 0;
  #hitsWeight = 0;
  #countedTick = -1;
  #entriesInTick = 0;

  get overBudget(): boolean {
    return this.#weight > WEIGHT_BUDGET;
  }

  add(entry: Entry): void {
    this.lists.log.push(entry);
    this.#weight += ENTRY_WEIGHT + entry.facts.length;
    if (!entry.broadcast && !entry.to) return;
    this.#broadcasts.push(entry);
    if (this.#broadcasts.length > MAX_WAITING_BROADCASTS) this.#broadcasts.shift();
  }

  addSave(operation: SaveOperation): void {
    this.#saves.push(operation);
    this.weigh(operation);
  }

  addWrites(stage: WatchedStage): void {
    this.lists.writes ??= [];
    this.lists.writes.push(stage);
    this.weigh(stage);
  }

  /** One tick may hold any number of hits. Those past the host's own limit would only be thrown away. */
  get takesHits(): boolean {
    return this.#hitsWeight <= MAX_FINDINGS_BYTES;
  }

  addHit(hit: Hit): void {
    const weight = weightOf(hit);
    this.lists.hits ??= [];
    this.lists.hits.push(hit);
    this.#hitsWeight += weight;
    this.#weight += weight;
  }

  /** Counts plain data that leaves with the outcome. */
  weigh(data: object): void {
    this.#weight += weightOf(data);
  }

  /** Adds one of the engine's own entries. */
  note(
    tick: number,
    source: string,
    kind: string,
    facts: unknown,
    severity: Entry["severity"] = "info",
  ): void {
    this.add({ tick, kind, severity, by: "engine", source, entity: null, facts: factsText(facts) });
  }

  fail(failure: Failure): void {
    const { tick, kind, system, message, file, line } = failure;
    this.lists.failures.push(failure);
    this.note(tick, system, kind, { message, system, file, line }, "error");
  }

  /** Whether the game may log once more in this tick. The first refusal is itself logged. */
  admits(tick: number, source: string): boolean {
    if (tick !== this.#countedTick) this.#entriesInTick = 0;
    this.#countedTick = tick;
    this.#entriesInTick += 1;
    if (this.#entriesInTick === MAX_ENTRIES_PER_TICK + 1) {
      const message = `over ${MAX_ENTRIES_PER_TICK} entries in one tick; the rest were dropped`;
      this.note(tick, source, "log-cut", { message }, "warning");
    }
    return this.#entriesInTick <= MAX_ENTRIES_PER_TICK;
  }

  take(): Lists {
    const { lists } = this;
    this.lists = emptyLists();
    this.#weight = 0;
    this.#hitsWeight = 0;
    return lists;
  }

  takeSaves(): SaveOperation[] {
    return this.#saves.splice(0);
  }

  /** The entries for clients, whether for all or for some. */
  takeBroadcasts(): Entry[] {
    return this.#broadcasts.splice(0);
  }
}
