import type { Column } from "../../room/abi/batch.ts";
import { MB } from "../../room/limits.ts";
import { type Chunk, type Heading, type NumericColumn, type RowGroup, sizeOf } from "./chunk.ts";
import { runChunk, type Span } from "./run-chunk.ts";
import { compressedChunk, plainChunk } from "./varied-chunk.ts";

/** Neighbouring rows that fill the same columns. The other columns are null. */
export interface Block {
  rows: number;
  columns: Map<string, Column>;
}

/** Numbers are stored as runs when the average run is at least this long. */
const MIN_RUN_ROWS = 16;

/*
 * Doubles that move on every tick are nearly noise: ZSTD takes most of an export's time to save a few
 * percent of them. So in a large file, a column that did not shrink is stored uncompressed for a while.
 */
const ALWAYS_COMPRESSED_BYTES = 8 * MB;
const LEAST_SAVING = 0.1;
const UNCOMPRESSED_GROUPS = 15;

function spansOf(name: string, blocks: Block[]): Span[] {
  const spans: Span[] = [];
  for (const { rows, columns } of blocks) {
    const values = columns.get(name);
    const last = spans.at(-1);
    if (last && !last.values && !values) last.rows += rows;
    else spans.push({ rows, values });
  }
  return spans;
}

/** Makes the row groups of one wide, sparse table. It pays only for the cells that exist. */
export class BlockEncoder {
  readonly #module: WebAssembly.Module;
  readonly #headings: Heading[];
  /** By column: how many of its next chunks skip ZSTD. */
  readonly #uncompressedGroups = new Map<string, number>();
  #compressedBytes = 0;

  constructor(module: WebAssembly.Module, headings: Heading[]) {
    this.#module = module;
    this.#headings = headings;
  }

  group(blocks: Block[]): RowGroup {
    return { rows: blocks.reduce((sum, { rows }) => sum + rows, 0), chunks: this.#chunks(blocks) };
  }

  *#chunks(blocks: Block[]): Generator<Chunk> {
    for (const { name, type } of this.#headings) {
      const spans = spansOf(name, blocks);
      const cells = spans.reduce((sum, { rows, values }) => (values ? sum + rows : sum), 0);
      // Text is never written out row by row: one long value that stands still would fill the memory.
      const maxRuns = type === "string" || type === "boolean" ? cells : cells / MIN_RUN_ROWS;
      // Text and booleans have no more runs than cells, so only numbers are ever varied.
      yield runChunk(type, spans, maxRuns) ?? this.#varied(name, spans as Span<NumericColumn>[]);
    }
  }

  #varied(name: string, spans: Span<NumericColumn>[]): Chunk {
    const left = this.#uncompressedGroups.get(name) ?? 0;
    if (left > 0 && this.#compressedBytes > ALWAYS_COMPRESSED_BYTES) {
      this.#uncompressedGroups.set(name, left - 1);
      return plainChunk(spans);
    }
    const layout = name === "tick" ? "delta" : "plain";
    const chunk = compressedChunk(this.#module, spans, layout);
    const size = sizeOf(chunk.parts);
    const noise = layout === "plain" && size > chunk.uncompressedSize * (1 - LEAST_SAVING);
    this.#uncompressedGroups.set(name, noise ? UNCOMPRESSED_GROUPS : 0);
    this.#compressedBytes += size;
    return chunk;
  }
}
