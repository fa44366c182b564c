import type { Attachment, RoomHost, Socket } from "../host.ts";
import { ROOM_FORMAT, type RoomRecord } from "../persistence/record.ts";
import type { RoomStore } from "../persistence/room-store.ts";
import { SessionWriter } from "../session/session-writer.ts";
import { SimulationRunner } from "../session/simulation-runner.ts";
import { Activity, holdSecondsOf } from "./activity.ts";
import type { LifeCycle } from "./life-cycle.ts";
import type { RoomParts, Session } from "./parts.ts";

/* Turns a room into its stored record, and back after a restart or hibernation. */

/** After a restart every client must first notice and reconnect, so its seat waits at least this long. */
const RESTART_GRACE_SECONDS = 10;

const HANG =
  "the runtime hung within a second after this tick, and was restarted; look for a loop, a regular expression or wasm that never returns";

/** A socket that stayed open while the last instance of its room was put away. */
export interface HibernatedSocket {
  socket: Socket;
  attachment: Attachment;
}

/** The record to store for a room as it stands. */
export function recordOf({ life, seats, cues, writer, activity, options }: RoomParts): RoomRecord {
  const { ended, endedAt, ...clock } = life.record;
  return {
    format: ROOM_FORMAT,
    address: writer.address,
    session: { ...writer.record, ended, endedAt },
    seats: seats.all,
    cues: cues.at(writer.tick + 1),
    options,
    activity: activity.record,
    logged: writer.log.total,
    ...clock,
  };
}

/** The session of a stored record. Its simulation is rebuilt at its first use. */
export function restoreSession(
  host: RoomHost,
  store: RoomStore,
  life: LifeCycle,
  record: RoomRecord,
): Session {
  const { clock } = host;
  const writer = SessionWriter.restore({ address: record.address, store, clock }, record);
  const world = { sandbox: host.openSandbox(writer.build), isSuspended: life.state === "sleeping" };
  const activity = record.activity ? new Activity(record.activity) : Activity.begin(writer.tick, clock.now());
  if (life.state === "recovering") {
    activity.see(clock.now());
    if (host.afterHang) writer.addFault(HANG, { fatal: false });
  }
  return { writer, runner: new SimulationRunner(host, writer, world), activity, options: record.options };
}

/** Takes back the seats, sockets and waiting cues, unless the session has ended and nobody is still connected. */
export function restorePlayers(
  { life, seats, cues, connections, writer }: RoomParts,
  record: RoomRecord,
  hibernated: HibernatedSocket[],
  now: number,
): void {
  if (!life.live && hibernated.length === 0) return;
  const connected = hibernated.map(({ attachment }) => attachment.player);
  const graceSeconds = Math.max(holdSecondsOf(writer.description), RESTART_GRACE_SECONDS);
  seats.restore(record.seats, connected, now + graceSeconds * 1000);
  for (const { socket, attachment } of hibernated) connections.restore(socket, attachment, now, writer.id);
  cues.restore(record.cues);
}
