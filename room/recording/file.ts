import { z } from "zod";
import { TickreelError } from "../errors.ts";
import { KB, MAX_BUILD_BYTES, MB } from "../limits.ts";
import { parseAs, refuseNewerFormat } from "../parse.ts";
import { type Build, decodeBuild } from "../sandbox/build.ts";
import { decodeSource, type Source } from "../sandbox/source.ts";
import { type ByteSource, findMember, type Member, readMember, scanMembers, sourceOfBytes } from "./gzip.ts";
import { type Manifest, manifestSchema, RECORDING_FORMAT } from "./lines.ts";
import {
  headerFormat,
  headerSchema,
  parseSegment,
  SEGMENT_FORMAT,
  type Segment,
  type SegmentHeader,
} from "./segment.ts";
import { refOf, type Stream, sessionHeaderOf } from "./stream.ts";
import { isTrack, parseTrack, type TrackCut, type TrackSegment, trackCutSchema } from "./track.ts";

/** A build is the longest line. */
const MAX_MEMBER_BYTES = MAX_BUILD_BYTES + KB;
/** A file with more bad places than this is not worth searching further. */
const MAX_DAMAGED_PLACES = 10_000;

const buildLineSchema = z.object({
  build: z.string(),
  contents: z.custom<object>((contents) => contents instanceof Object),
});
const sourceLineSchema = z.object({ source: z.string(), contents: z.unknown() });
const trackCutsLineSchema = z.object({ trackCuts: z.array(trackCutSchema) });

/** An opened `.tickreel` file. */
export interface Recording {
  manifest: Manifest;
  stream: Stream;
  /** Missing from an observed session, and where its line is damaged. */
  build: Build | undefined;
  /** Places that could not be read. A cut end counts as one. */
  damagedPlaces: number;
  /** A segment just as it was written, so that ingest knows it for a repeat. */
  segmentJson(seq: number): Promise<unknown>;
}

/** Where a line is. Members hold one line each, unless the file was unzipped and zipped again. */
interface LineAddress {
  start: number;
  line: number;
}

function refuse(cause: string): never {
  throw new TickreelError("invalid-recording", cause);
}

/** Nothing, for a line that is not JSON. */
function parseLine(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

/** A member's lines, or nothing if it is damaged. */
function linesOf(member: Member, start: number): string[] | undefined {
  if (member === "damaged") return undefined;
  if (member === "too-large") {
    throw new TickreelError(
      "too-large",
      `the line at byte ${start} of the recording is over ${MAX_BUILD_BYTES / MB} MB`,
    );
  }
  return new TextDecoder()
    .decode(member.data)
    .split("\n")
    .filter((line) => line.trim() !== "");
}

/** Reads lines by address, keeping only the latest member. */
class LineReader {
  damagedPlaces = 0;
  readonly #source: ByteSource;
  #latest: { start: number; lines: string[] | undefined } | undefined;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  async at({ start, line }: LineAddress): Promise<unknown> {
    const latest = this.#latest?.start === start ? this.#latest : await this.#read(start);
    this.#latest = latest;
    return parseLine(latest.lines?.[line]);
  }

  async *scan(): AsyncGenerator<LineAddress & { json: unknown }> {
    for await (const { start, member } of scanMembers(this.#source, MAX_MEMBER_BYTES)) {
      const lines = linesOf(member, start);
      this.#latest = { start, lines };
      if (!lines) this.#countDamage();
      for (const [line, text] of lines?.entries() ?? []) {
        const json = parseLine(text);
        if (json === undefined) this.#countDamage();
        else yield { start, line, json };
      }
    }
  }

  #countDamage(): void {
    this.damagedPlaces += 1;
    if (this.damagedPlaces > MAX_DAMAGED_PLACES) {
      refuse(`this is not a recording: it is unreadable in over ${MAX_DAMAGED_PLACES} places`);
    }
  }

  async #read(start: number): Promise<{ start: number; lines: string[] | undefined }> {
    return { start, lines: linesOf(await readMember(this.#source, start, MAX_MEMBER_BYTES), start) };
  }
}

/** What `read` gives, or nothing where what it reads is malformed. A newer format is still refused. */
async function unlessMalformed<T>(read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof TickreelError && error.code.startsWith("invalid-")) return undefined;
    throw error;
  }
}

function bytesOf(contents: unknown): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(JSON.stringify(contents));
}

async function readBuild({
  build: hash,
  contents,
}: z.infer<typeof buildLineSchema>): Promise<Build | undefined> {
  const build = await unlessMalformed(() => decodeBuild(bytesOf(contents)));
  return build?.info.hash === hash ? build : undefined;
}

/** Reads a recording once through, keeping only its build and where its lines are. Damage costs only those lines. */
export async function openRecording(file: Uint8Array | ByteSource): Promise<Recording> {
  const source = file instanceof Uint8Array ? sourceOfBytes(file) : file;
  if (source.size === 0) refuse("this is not a recording: the file is empty");
  if ((await findMember(sourceOfBytes(await source.read(0, 3)), 0)) !== 0) {
    refuse("this is not a recording: a .tickreel file is gzip, and this does not begin as gzip does");
  }
  const reader = new LineReader(source);
  const segments = new Map<number, LineAddress & { header: SegmentHeader }>();
  const tracks: LineAddress[] = [];
  const trackCuts: TrackCut[] = [];
  let manifest: Manifest | undefined;
  let build: Build | undefined;
  let authored: Source | undefined;
  let first: SegmentHeader | undefined;

  for await (const { json, ...address } of reader.scan()) {
    const { format, header: rawHeader } = Object(json);
    if (address.start === 0 && address.line === 0) {
      refuseNewerFormat(format, RECORDING_FORMAT);
      if (!manifestSchema.shape.format.safeParse(format).success)
        refuse(`this is not a recording: its first line is not a ${RECORDING_FORMAT} manifest`);
      manifest = parseAs(manifestSchema, json, "invalid-recording", "the recording's manifest");
    } else if (isTrack(json)) {
      tracks.push(address);
    } else if (rawHeader === undefined) {
      // Lines of other kinds are for a later version to read.
      const buildLine = buildLineSchema.safeParse(json).data;
      if (buildLine) build ??= await readBuild(buildLine);
      const sourceLine = sourceLineSchema.safeParse(json).data;
      if (sourceLine) authored ??= await unlessMalformed(() => decodeSource(bytesOf(sourceLine.contents)));
      trackCuts.push(...(trackCutsLineSchema.safeParse(json).data?.trackCuts ?? []));
    } else {
      refuseNewerFormat(headerFormat(json), SEGMENT_FORMAT);
      const header = headerSchema.safeParse(rawHeader).data;
      first ??= header;
      if (!header) reader.damagedPlaces += 1;
      else if (header.session !== first?.session) {
        refuse(
          `a recording holds one session, but this has segments of ${first?.session} and ${header.session}`,
        );
      } else if (!segments.has(header.seq)) segments.set(header.seq, { ...address, header });
    }
  }

  const game = manifest?.game ?? build?.info.description.name;
  if (game === undefined) refuse("this is not a recording, or it is cut or damaged within its first line");
  if (!first)
    refuse(
      `the recording of session ${manifest?.session} holds no whole segment; it may have been cut short`,
    );
  if (build && authored && authored.hash === build.sourceHash) build.source = authored;
  const header = sessionHeaderOf(first);
  const segmentJson = async (seq: number): Promise<unknown> => {
    const address = segments.get(seq);
    return address && reader.at(address);
  };
  // A replay asks for its first segment several times over, and a short session has no other.
  let latest: { seq: number; segment: Segment | undefined } | undefined;
  const stream: Stream = {
    game,
    header,
    index: Array.from(segments.values(), (segment) => refOf(segment.header)).sort((a, b) => a.seq - b.seq),
    async segment(seq) {
      if (latest?.seq !== seq)
        latest = { seq, segment: await unlessMalformed(async () => parseSegment(await segmentJson(seq))) };
      return latest.segment;
    },
    async *tracks(): AsyncGenerator<TrackSegment> {
      for (const address of tracks) {
        const track = await unlessMalformed(async () => parseTrack(await reader.at(address)));
        if (track) yield track;
      }
    },
    trackCuts,
  };
  return {
    manifest: { ...manifest, format: RECORDING_FORMAT, game, session: header.session },
    stream,
    build: build?.info.hash === header.build ? build : undefined,
    damagedPlaces: reader.damagedPlaces,
    segmentJson,
  };
}
