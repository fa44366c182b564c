import { stringifyExact, toPlainJson } from "../../exact-json.ts";
import type { Slot } from "../layout.ts";
import { atStageEnd } from "../stage.ts";
import { readItem, writeValue } from "./access.ts";
import { release, retain } from "./edges.ts";
import { hashOfNode } from "./measures.ts";
import { type Item, itemFrom, JsonNode, plainCopy, plainVersion, type Root } from "./node.ts";
import { showItem } from "./proxy.ts";

/** What a `json` field needs of its row. */
export interface JsonRow {
  readonly traced: boolean;
  /** Tells whoever is tracing of a change, which the line that made `site` is to blame for. */
  report(field: string, before: unknown, after: unknown, site: Error): void;
}

/**
 * The value of one `json` field of one row: a tree of nodes, which the game sees through proxies. No part of it is in
 * two places once a stage has ended, since a keyframe could not keep that.
 */
export class JsonCell implements Root {
  alive = true;
  changes: Root["changes"];
  readonly #row: JsonRow;
  /** An array that holds the value, so that assigning the field is a write like any other. */
  readonly #top: JsonNode;
  #exactText: string | undefined;
  #answerText: string | undefined;
  /** While tracing: the value before this stage's writes, and where the last of them was made. */
  #traced: { before: unknown; site: Error } | undefined;

  /** `value` is plain data that is known to fit. It is copied. */
  constructor(row: JsonRow, slot: Slot, value: unknown) {
    this.#row = row;
    this.#top = new JsonNode(slot, []);
    this.#top.root = this;
    this.#top.items[0] = itemFrom(value, this.#top);
    retain(this.#top.items[0]);
  }

  /** The value as the tree holds it. */
  get item(): Item {
    return this.#top.items[0];
  }

  /**
   * The value as plain data that nobody may change. It is the same object until the field changes, and then shares
   * every part that did not, so `diffJson` of two versions looks only along the paths that changed.
   */
  get version(): unknown {
    return plainVersion(this.#top.items[0]);
  }

  get exactText(): string {
    this.#exactText ??= stringifyExact(this.version);
    return this.#exactText;
  }

  get answerText(): string {
    this.#answerText ??= JSON.stringify(toPlainJson(this.version));
    return this.#answerText;
  }

  /** A 52-bit hash of the value. After a change, only the path to it is hashed again. */
  get hash(): number {
    return hashOfNode(this.#top);
  }

  /** The value as plain data of its own. */
  copy(): unknown {
    return plainCopy(this.#top.items[0]);
  }

  /** The game's read of the field. */
  read(): unknown {
    return showItem(readItem(this.#top, 0));
  }

  /** The game's assignment to the field. */
  assign(value: unknown): void {
    writeValue(this.#top, 0, value);
  }

  /** Takes the value out of the world, so that its parts may move elsewhere. */
  release(): void {
    if (!this.alive) return;
    this.#report();
    this.alive = false;
    release(this.#top.items[0]);
  }

  /** A trace gets one change for all of a stage's writes, since each change holds the whole value twice. */
  willChange(site: Error | undefined): void {
    this.#exactText = this.#answerText = undefined;
    if (!this.#row.traced) return;
    if (!this.#traced) atStageEnd("report", () => this.#report());
    this.#traced = { before: this.#traced ? this.#traced.before : this.version, site: site ?? new Error() };
  }

  #report(): void {
    const traced = this.#traced;
    this.#traced = undefined;
    if (traced) this.#row.report(this.#top.slot.name, traced.before, this.version, traced.site);
  }
}
