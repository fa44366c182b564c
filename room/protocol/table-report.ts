import { z } from "zod";

const ticksSchema = z.array(z.object({ tick: z.int() }));

export const reportSchema = z.object({
  session: z.string(),
  tickRate: z.number(),
  /** Of the table that carries this report. */
  rows: z.int(),
  columns: z.int(),
  /** The accepted inputs of the exported ticks. */
  inputs: z.int(),
  /** The session is complete, and every exported tick was replayed and matched the recording. */
  faithful: z.boolean(),
  gaps: z.array(z.object({ fromTick: z.int(), toTick: z.int() })),
  divergences: ticksSchema,
  reanchors: ticksSchema,
  /** Recorded cues that the replaying code cannot apply. */
  unsupported: z.int(),
  recordedBuild: z.string(),
  replayBuild: z.string(),
  recordedEngine: z.string(),
  replayEngine: z.string(),
  schemaChanged: z.boolean(),
});

/** What a table holds, and how far it can be trusted. */
export type Report = z.infer<typeof reportSchema>;

/** Which code recorded a session, and which replays it. */
export type Provenance = Pick<
  Report,
  "recordedBuild" | "replayBuild" | "recordedEngine" | "replayEngine" | "schemaChanged"
>;

/** The key of the report in a Parquet file's metadata. */
export const REPORT_KEY = "tickreel";

/** The keys of the numbers of segments that a file was made from. They tell whether the session has grown since. */
export const SEGMENTS_KEY = "tickreel.segments";
export const TRACK_SEGMENTS_KEY = "tickreel.trackSegments";
/** In the corrections table: a JSON list of the players whose rows are not all there. */
export const UNVERIFIED_KEY = "tickreel.unverified";

/** The key of the types that columns do not show: those of the `json` and vector fields, by name. */
export const FIELDS_KEY = "tickreel.fields";
