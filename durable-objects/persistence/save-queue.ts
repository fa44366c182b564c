import type { FieldValues } from "../../room/abi/seed.ts";
import { applySave } from "../../room/engine/saved-data.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { KB } from "../../room/limits.ts";
import type { SaveBatch } from "../../room/protocol/players.ts";
import type { RoomHost } from "../host.ts";
import { TokenBucket } from "../token-bucket.ts";
import type { Journal } from "./journal.ts";

const PREFIX = "saves/";
/** Characters in one request, which keeps it well within a D1 statement. */
const MAX_REQUEST_LENGTH = 400 * KB;
/** Changes leave at once, unless a game saves all the time. Then they leave this often, since each request is a billed write. */
const PACE = { seconds: 10, burst: 10 };

/** A player's saved values as they stand, if they were asked for. */
export type SavedReader = (player: string) => FieldValues | undefined;

interface Row {
  key: string;
  /** It is `held` until its turn, then `due` until D1 has it. */
  state: "held" | "due" | "applied";
}

/** The changes to players' saved data that D1 does not have yet. They are stored with the tick that made them. */
export class SaveQueue {
  readonly #host: Pick<RoomHost, "storage" | "clock" | "readSaved" | "applySaves">;
  readonly #journal: Journal;
  readonly #pace = new TokenBucket(1 / PACE.seconds, PACE.burst);
  /** Since the last `stage`. */
  readonly #unstaged: SaveBatch[] = [];
  /** For each read that is under way, the changes that D1's answer may lack. */
  readonly #reads = new Set<SaveBatch[]>();
  #rows: Row[];
  #next: number;
  #isUrgent = false;

  constructor(host: Pick<RoomHost, "storage" | "clock" | "readSaved" | "applySaves">, journal: Journal) {
    this.#host = host;
    this.#journal = journal;
    // After a restart everything goes again, and D1 knows a repeat.
    this.#rows = host.storage.keys(PREFIX).map((key) => ({ key, state: "due" }));
    this.#next = Number(this.#rows.at(-1)?.key.slice(PREFIX.length) ?? -1) + 1;
  }

  get drained(): boolean {
    return this.#unstaged.length === 0 && this.#rows.every(({ state }) => state === "applied");
  }

  add(batch: SaveBatch): void {
    if (batch.operations.length > 0) append(this.#unstaged, batch);
  }

  /** Has the next `stage` release all that is held, as when a player leaves for another room. */
  hurry(): void {
    this.#isUrgent = true;
  }

  /** Stages what was added, deletes what D1 has, and releases what is held if it is time. */
  stage(): void {
    for (const row of this.#rows.filter(({ state }) => state === "applied")) {
      for (const earlier of this.#reads) earlier.push(this.#batchOf(row));
      this.#journal.stage(row.key, undefined);
    }
    this.#rows = this.#rows.filter(({ state }) => state !== "applied");
    for (const batch of this.#unstaged.splice(0)) {
      const key = PREFIX + String(this.#next++).padStart(12, "0");
      this.#journal.stage(key, stringifyExact(batch));
      this.#rows.push({ key, state: "held" });
    }
    const held = this.#rows.filter(({ state }) => state === "held");
    if (held.length > 0 && (this.#isUrgent || this.#pace.spend(1, this.#host.clock.now()))) {
      for (const row of held) row.state = "due";
    }
    this.#isUrgent = false;
  }

  /** Sends what is due, in order. Must not run twice at once. */
  async send(game: string): Promise<void> {
    const due = this.#rows.filter(({ state, key }) => state === "due" && this.#journal.isWritten(key));
    // The change of a tick that a restart could undo must never leave.
    if (due.length > 0) await this.#host.storage.sync();
    while (due.length > 0) {
      const [batches, rows]: [SaveBatch[], Row[]] = [[], []];
      for (let length = 0; due[0] && length < MAX_REQUEST_LENGTH; due.shift()) {
        length += this.#journal.get(due[0].key)?.length ?? 0;
        append(batches, this.#batchOf(due[0]));
        rows.push(due[0]);
      }
      for (const batch of batches) await this.#host.applySaves(game, batch);
      for (const row of rows) row.state = "applied";
    }
  }

  /** Reads these players' stored values. The reader adds this room's changes that D1 lacked, up to when it is called. */
  async read(game: string, players: string[], session: string | undefined): Promise<SavedReader> {
    const earlier = this.#pending();
    const sessions = [...new Set([...earlier.map(({ session }) => session), session ?? []].flat())];
    this.#reads.add(earlier);
    const stored = await this.#host
      .readSaved(game, { players, sessions })
      .finally(() => this.#reads.delete(earlier));
    return (player) => {
      if (!players.includes(player)) return undefined;
      let values = stored.values.get(player) ?? {};
      const appliedThrough = new Map(stored.appliedThrough);
      for (const { session, fields, operations } of [...earlier, ...this.#pending()]) {
        const unapplied = operations.filter(({ tick }) => tick > (appliedThrough.get(session) ?? -1));
        for (const operation of unapplied) {
          if (operation.player === player) values = applySave(fields, values, operation);
          appliedThrough.set(session, operation.tick);
        }
      }
      return values;
    };
  }

  #pending(): SaveBatch[] {
    return [...this.#rows.map((row) => this.#batchOf(row)), ...this.#unstaged];
  }

  #batchOf({ key }: Row): SaveBatch {
    // `stage` wrote it.
    return parseExact(this.#journal.get(key) ?? "") as SaveBatch;
  }
}

/** Adds a batch to a list, joined to the last one if that is of the same session. */
function append(batches: SaveBatch[], batch: SaveBatch): void {
  const last = batches.at(-1);
  if (last?.session !== batch.session) return void batches.push(batch);
  Object.assign(last.names, batch.names);
  for (const operation of batch.operations) last.operations.push(operation);
}
