export const KB = 1024;
export const MB = 1024 * KB;

/** Living entities in one world. */
export const MAX_ENTITIES = 20_000;
/** Nesting of a `json` field's value. */
export const MAX_JSON_DEPTH = 64;
/** Holes that one write may add to an array in a `json` field, to be filled before its hook or system ends. */
export const MAX_ARRAY_HOLES = 1_000_000;

/** One player's saved data, as JSON text. */
export const MAX_SAVED_BYTES = 128 * KB;
/** Players who have left, and whose saved data a world can still read and change. */
export const MAX_FORMER_PLAYERS = 32;
/** How far into the past `world.seenBy` reaches. */
export const MAX_REWIND_SECONDS = 0.5;
/** How long a sleeping room may keep its world. */
export const MAX_KEEP_DAYS = 365;

/** Characters of a log entry's facts, as JSON text. */
export const MAX_FACTS_LENGTH = 2048;
/** Entries that a game may log in one tick. */
export const MAX_ENTRIES_PER_TICK = 1000;

/** The values of one probe, or the writes of one `why --all`, roughly as JSON text. */
export const MAX_FINDINGS_BYTES = 16 * MB;

/** A keyframe as JSON text. It leaves room in its segment for the cues and the log. */
export const MAX_KEYFRAME_BYTES = 14 * MB;
/** A segment as JSON text, before gzip. */
export const MAX_SEGMENT_BYTES = 16 * MB;
export const MAX_SEGMENTS = 1_000_000;
/** Segments and track segments in one request to ingest. Together they may be as large as one segment. */
export const MAX_BATCH_PIECES = 500;
/** A build as JSON text, with its wasm and assets in base64. */
export const MAX_BUILD_BYTES = 24 * MB;
/** The source files of a build, as JSON text. */
export const MAX_SOURCE_BYTES = 24 * MB;
export const MAX_TRACK_SEGMENT_BYTES = 2 * MB;
export const MAX_TRACK_BYTES_PER_SESSION = 512 * MB;
