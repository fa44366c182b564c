import type { EncodedFrame, Encoding } from "../room/abi/frame.ts";
import type { FieldValues } from "../room/abi/seed.ts";
import type { SaveBatch } from "../room/protocol/players.ts";
import type { BuildInfo } from "../room/sandbox/build.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";

/* The interfaces through which a room reaches the outside, so that it runs on Cloudflare and in tests alike. */

/** A key-value store of text that outlives a restart. */
export interface RoomStorage {
  get(key: string): string | undefined;
  /** The keys with this prefix, in order. */
  keys(prefix: string): string[];
  /** Writes all or nothing; `undefined` deletes. It holds no message back, so a crash may still undo it. */
  write(changes: ReadonlyMap<string, string | undefined>): Promise<void>;
  /** Resolves once no crash can undo the writes so far. */
  sync(): Promise<void>;
}

/** The time, timers and the one alarm. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Starts a timer, and returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void;
  /** Has `Room.alarm` called at that time, even after a restart. */
  setAlarm(time: number): Promise<void>;
}

/** The room's end of a WebSocket. */
export interface Socket {
  /** Opens it, before anything is sent. One that `hibernates` stays open while its room is put away. */
  accept(hibernates: boolean): void;
  send(data: EncodedFrame): void;
  close(code: number, reason: string): void;
  /** Keeps this with the socket, for the room that takes it over after hibernation. */
  attach(attachment: Attachment): void;
}

/** What a room must know of a socket to go on with it. */
export interface Attachment {
  /** A seat's player, or `SPECTATOR`. */
  player: string;
  /** Of its frames. JSON, unless it is given. */
  encoding?: Encoding | undefined;
}

/** Where a request comes from. */
export interface Visitor {
  /** Stands for its network address. */
  address: string;
  continent?: string | undefined;
  /** Whether the caps on one address apply. They do under the deployed rules, but not to the owner. */
  capped: boolean;
}

/** The names that identify a room. */
export interface RoomAddress {
  game: string;
  room: string;
}

/** How full a room is, as it tells its game's lobby. */
export interface Occupancy {
  players: number;
  /** The seats that a new player could take. */
  free: number;
  /** The humans who are connected. */
  connected: number;
  build: string;
  /** Present while it sends no heartbeats. A match is a room of a game that declares `sleep`. */
  asleep?: { until: number; isMatch: boolean };
}

/** Players' saved values as D1 has them. */
export interface StoredSaves {
  /** By player. One with nothing saved is missing. */
  values: Map<string, FieldValues>;
  /** By session, the last tick whose changes are in `values`. */
  appliedThrough: Map<string, number>;
}

/** A sandbox that is held for hours. Its CPU time adds up until it is reopened. */
export type RoomSandbox = Sandbox & { reopen(): void };

/** What a room uses of the Worker: builds, sandboxes and ingest. */
export interface RoomServices {
  /** Reads D1. Rejects with `not-found` for a game that was never published. */
  currentBuild(game: string): Promise<BuildInfo>;
  /** Needs no D1, so a room can rebuild its world while that is down. */
  openSandbox(build: BuildInfo): RoomSandbox;
  /** Stores a batch of one session's pieces, given as JSON texts: all, or with the ingest route's error, none. */
  ingest(address: RoomAddress, pieces: string[]): Promise<void>;
  /** Keeps a session listed as live: for a little longer, or through a sleep that may last until then. */
  heartbeat(session: string, until?: number): Promise<void>;
  readSaved(game: string, wanted: { players: string[]; sessions: string[] }): Promise<StoredSaves>;
  /** Changes saved data. A batch that is sent again changes nothing. */
  applySaves(game: string, batch: SaveBatch): Promise<void>;
  /** Whether this runtime replaces one that was killed because it hung. */
  afterHang?: boolean;
}

/** Everything outside a room. */
export interface RoomHost extends RoomServices {
  storage: RoomStorage;
  clock: Clock;
  /** Enters the room in the lobby, and gives its options if the lobby made it. Rejects with `too-many` at a cap. */
  register(address: RoomAddress, visitor: Visitor, free: number): Promise<FieldValues | undefined>;
  /** Has the runtime answer a bare ping with this text, so that a sleeping room can hibernate. Null stops that. */
  answerPings(pong: string | null): void;
  /** Updates the room's entry in the lobby. Null removes it. */
  announce(address: RoomAddress, occupancy: Occupancy | null): Promise<void>;
  /** Logs, for the operator, a failure that the room will work around. */
  warn(what: string, cause: unknown): void;
}
