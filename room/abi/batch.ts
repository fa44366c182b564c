/** Row `i` holds `texts[codes[i]]`. Only `owner` has nulls. A `json` field's text is plain JSON. */
export interface TextColumn {
  texts: (string | null)[];
  codes: Int32Array;
}

/** Numbers and vectors' components, ints, bigints, booleans (0 or 1), and strings or JSON. */
export type Column = Float64Array | Int32Array | BigInt64Array | Uint8Array | TextColumn;

/** The rows of one kind, ordered by entity, then tick. Each array owns its whole buffer. */
export interface KindBatch {
  def: string;
  rows: number;
  tick: Int32Array;
  id: Int32Array;
  owner: TextColumn;
  /** By column name, in declared order. A vector `pos` is `pos_x`, `pos_y`. */
  columns: Record<string, Column>;
}

/** A window of the state table: `globals` first, then kinds in declared order. Kinds with no rows are left out. */
export interface Batch {
  rows: number;
  kinds: KindBatch[];
}

/** Which rows to collect, and how many. A batch passes a bound by less than one tick's rows. */
export interface Collection {
  maxRows: number;
  maxBytes: number;
  def?: string;
  id?: number;
  /** Field names. A vector brings all its columns. */
  fields?: string[];
}
