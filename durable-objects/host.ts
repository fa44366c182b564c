import type { BuildInfo } from "../room/sandbox/build.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";

/* All that a room asks of the world around it. Only `room.ts` and `storage.ts` know that it is Cloudflare. */

/** Text by key, which outlives a restart. */
export interface RoomStorage {
  get(key: string): string | undefined;
  /** In order. */
  keys(prefix: string): string[];
  /** All or nothing; `undefined` deletes. Unless `confirm` is set, the room's sends need not wait for the disk. */
  write(changes: ReadonlyMap<string, string | undefined>, confirm: boolean): Promise<void>;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Returns the way to cancel. */
  after(ms: number, callback: () => void): () => void;
  /** Has `LiveRoom.wake` called at that time, even after a restart. */
  setAlarm(time: number): Promise<void>;
}

export interface Socket {
  send(text: string): void;
  close(code: number, reason: string): void;
}

export interface RoomAddress {
  game: string;
  room: string;
}

/** What a room tells its game's lobby. */
export interface Vacancy {
  players: number;
  /** The seats that a new player could take. */
  free: number;
}

/** A sandbox that is held for hours. Its CPU adds up until it is reopened. */
export type RoomSandbox = Sandbox & { reopen(): void };

/** The rest of the platform. */
export interface RoomServices {
  /** Rejects with `not-found` for a game that was never published. */
  currentBuild(game: string): Promise<BuildInfo>;
  openSandbox(build: string): Promise<RoomSandbox>;
  /** Takes a segment or a track segment, as JSON text. Rejects with the ingest route's errors. */
  ingest(address: RoomAddress, segment: string): Promise<void>;
  heartbeat(session: string): Promise<void>;
}

export interface RoomHost extends RoomServices {
  storage: RoomStorage;
  clock: Clock;
  /** Enters the room in the lobby. Rejects with `too-many` when the game has all the rooms it may. */
  open(address: RoomAddress, free: number): Promise<void>;
  /** Null says that the room is gone. */
  announce(address: RoomAddress, vacancy: Vacancy | null): Promise<void>;
  /** For the operator: something failed that the room will work around. */
  warn(what: string, cause: unknown): void;
}
