export { type ErrorCode, TickreelError } from "../room/errors.ts";
export type { Identity, Ranking } from "../room/protocol/players.ts";
export type { Ending, RoomStatus } from "../room/protocol/socket.ts";
export { type ConnectOptions, connect, SeatInUse } from "./connect.ts";
export type { ConnectionState } from "./connection.ts";
export { type MountedView, type MountOptions, mountView } from "./mount/mount.ts";
export {
  createGuest,
  createRoom,
  type GameAddress,
  type LeaderboardOptions,
  leaderboard,
  type RoomOptions,
} from "./platform.ts";
export type { Moment } from "./reports.ts";
export type { Refusal, Room, RoomEvents } from "./room.ts";
export type { ViewEvent, ViewWorldOf } from "./view/index.ts";
