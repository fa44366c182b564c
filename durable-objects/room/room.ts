import pLimit from "p-limit";
import type { Cue } from "../../room/abi/cue.ts";
import { randomOrigin } from "../../room/engine/origin.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import {
  CLOSE_CODES,
  type Control,
  type Ending,
  isRequestError,
  type Reloaded,
  type RoomStatus,
} from "../../room/protocol/socket.ts";
import type { BuildInfo } from "../../room/sandbox/build.ts";
import type { RoomAddress, RoomHost, Socket } from "../host.ts";
import { LobbyClient } from "../lobby/lobby-client.ts";
import type { Connection } from "../net/connection.ts";
import { Connections, refuseSocket } from "../net/connections.ts";
import type { Arrival } from "../net/upgrade.ts";
import type { RoomRecord } from "../persistence/record.ts";
import { RoomStore } from "../persistence/room-store.ts";
import type { LogTail } from "../session/live-log.ts";
import { type OpenWorld, openWorld } from "../session/open-world.ts";
import { type Destination, SessionWriter } from "../session/session-writer.ts";
import { endingOf, SimulationRunner } from "../session/simulation-runner.ts";
import { waitAtMost } from "../timing.ts";
import { Alarm } from "./alarm.ts";
import { handleControl } from "./controls.ts";
import { CueQueue } from "./cue-queue.ts";
import { LifeCycle } from "./life-cycle.ts";
import { handleMessage } from "./messages.ts";
import { type RoomParts, requireFreeSeat } from "./parts.ts";
import { type Seat, Seats } from "./seats.ts";
import { occupancyOf, recordOf, statusOf } from "./status.ts";
import { TickLoop } from "./tick-loop.ts";

/** Under a second even when its timer is late, so that a restart loses at most a second of input. */
const AUTOSAVE_MS = 750;
/** Well within the time for which a session counts as live. */
const HEARTBEAT_MS = 20_000;
const LISTING_WAIT_MS = 1000;
/** After a restart every client must first notice and reconnect, so its seat waits at least this long. */
const RESTART_GRACE_SECONDS = 10;
/** A game that takes the runtime down at the same tick each time would otherwise do so for ever. */
const MAX_RECOVERIES_AT_ONE_TICK = 3;

const HANG =
  "the runtime hung within a second after this tick, and was restarted; look for a regular expression or wasm that never returns";

/**
 * A live room, on any host. It owns its parts and moves its life cycle. Whatever touches the simulation is a task;
 * tasks run one at a time, and `#settle` follows each. No task of a live session waits for D1 or R2.
 */
export class Room {
  readonly #host: RoomHost;
  readonly #life: LifeCycle;
  readonly #store: RoomStore;
  readonly #lobby: LobbyClient;
  readonly #alarm: Alarm;
  readonly #tickLoop: TickLoop;
  readonly #connections = new Connections();
  readonly #cues = new CueQueue();
  readonly #seats = new Seats(this.#cues);
  readonly #tasks = pLimit(1);
  readonly #tickWaiters: (() => void)[] = [];
  /** Absent exactly while the room is vacant. */
  #session: { writer: SessionWriter; runner: SimulationRunner } | undefined;
  #cancelAutosave: (() => void) | undefined;

  constructor(host: RoomHost) {
    this.#host = host;
    this.#store = new RoomStore(host);
    this.#lobby = new LobbyClient(host);
    this.#alarm = new Alarm(host.clock);
    this.#tickLoop = new TickLoop(host.clock, (ticks) =>
      this.#runInBackground(() => this.#tick(ticks), "later"),
    );
    const record = this.#store.load();
    this.#life = new LifeCycle(record);
    if (record) this.#restore(record);
  }

  /** Gives the socket a seat, or tells it why not and closes it. */
  async connect(socket: Socket, arrival: Arrival): Promise<void> {
    try {
      while (!(await this.#run(() => this.#admit(socket, arrival)))) await this.#nextTick();
      // Whoever calls `join` next must find this seat taken.
      await this.#lobby.settled();
    } catch (error) {
      if (!isRequestError(error)) this.#host.warn("a player could not be seated", error);
      refuseSocket(socket, error, arrival.resume ? CLOSE_CODES.seatGone : CLOSE_CODES.refused);
    }
  }

  /** Takes a message from a socket. */
  receive(socket: Socket, data: string | ArrayBuffer): void {
    const connection = this.#connections.get(socket);
    if (!connection || connection.closed) return;
    const { log } = this.#writer;
    const [logged, queued, behind] = [log.total, this.#cues.length, connection.behind];
    let reportId: number | undefined;
    try {
      const message = connection.read(data, this.#now);
      if (message?.type === "report") reportId = message.id;
      if (message) handleMessage(this.#parts, connection, message);
      if (reportId !== undefined) void this.#acknowledge(connection, reportId);
    } catch (error) {
      connection.sendError(error, reportId);
    }
    if (this.#cues.length > queued) this.#saveLater();
    if (connection.closed) this.disconnect(socket, CLOSE_CODES.flooded);
    // A paused room has no next tick to pass this on.
    else if (log.total !== logged || connection.behind !== behind) void this.#runInBackground(() => {});
  }

  /** Takes the news that a socket has closed. Unless its player has left, their seat waits for them. */
  disconnect(socket: Socket, code: number): void {
    void this.#runInBackground(async () => {
      const connection = this.#connections.remove(socket);
      if (!connection) return;
      this.#holdSeat(connection.player, code === CLOSE_CODES.left || code === CLOSE_CODES.flooded);
      await this.#releaseOverdue();
    });
  }

  /** Resolves once a session that has just begun can be found by its id, or soon if that is slow. */
  async listed(): Promise<void> {
    const seq = this.#session?.writer.seq;
    if (seq === undefined || seq > 1) return;
    const sent = (seq === 0 ? this.#nextTick() : Promise.resolve()).then(() => this.#store.sent());
    await waitAtMost(this.#host.clock, LISTING_WAIT_MS, sent);
  }

  /** The status as the owner sees it. */
  status(): RoomStatus {
    return statusOf(this.#parts);
  }

  /** The live log, if this is the session being played. */
  log(session: string): LogTail | undefined {
    return this.#life.live && this.#writer.id === session ? this.#writer.log.tail() : undefined;
  }

  /** Does what the owner asks, and resolves once it is done. In a paused room, a tune or a new bot waits for a step. */
  async control(control: Control): Promise<RoomStatus> {
    const { action } = control;
    const apply = async (fresh?: OpenWorld): Promise<RoomStatus> => {
      handleControl(this.#parts, control);
      if (fresh) await this.#restart(fresh, "restart");
      if (action === "step") await this.#step();
      return this.status();
    };
    const status = await (action === "restart"
      ? this.#runWithWorld(await this.#currentBuild(), apply)
      : this.#run(apply));
    if (action === "tune" || action === "add-bot") await this.#nextTick();
    if (action === "pause" || action === "restart") await this.#store.sent();
    return action === "step" ? status : this.status();
  }

  /** Moves to the game's current build. Gives nothing if there is nobody here, or nothing new. */
  async reload(): Promise<Reloaded | undefined> {
    if (this.#seats.humans.length === 0) return undefined;
    const build = await this.#currentBuild();
    if (build.hash === this.#writer.build.hash) return undefined;
    return this.#runWithWorld(build, async (fresh) => {
      const from = this.#writer.build.hash;
      if (from === build.hash || this.#seats.humans.length === 0) return undefined;
      const { ended } = this.#life.status;
      const migrated = ended
        ? `its session had ended${ended.reason === "fault" ? " in a fault" : ""}`
        : await this.#runner.migrateWorld(fresh.sandbox);
      await (typeof migrated === "string"
        ? this.#restart(fresh, "reload")
        : this.#continue(migrated, "reload"));
      const restarted = typeof migrated === "string" ? migrated : null;
      this.#writer.note("reload", { from, to: build.hash, restarted }, restarted ? "warning" : "info");
      return { room: this.#writer.address.room, session: this.#writer.id, restarted };
    });
  }

  /** Ends the session, and gives its id, if one was being played. */
  async stop(): Promise<string | undefined> {
    const id = await this.#run(async () => {
      if (!this.#life.live) return undefined;
      this.#end({ reason: "stopped" }, await this.#runner.checksum());
      return this.#writer.id;
    });
    await this.#store.sent();
    return id;
  }

  /** Saves the room as it stands, and resolves once that is durable. */
  async save(): Promise<void> {
    await this.#runInBackground(() => {});
    await this.#store.durable();
  }

  /** Sends ingest all that the room has of a session, for someone who is about to read it. */
  async flush(session: string): Promise<void> {
    if (this.#session?.writer.id === session) await this.#run(() => this.#session?.writer.flush());
    await this.#store.sent();
  }

  /** Does the routine work: seats' timeouts, heartbeats, and forgetting an ended room. Rejects if no alarm follows. */
  async alarm(): Promise<void> {
    this.#alarm.reset();
    this.#lobby.expire();
    await this.#run(async () => {
      await this.#releaseOverdue();
      if (this.#session?.writer.quiet) this.#writer.flush();
      if (this.#life.hasExpired(this.#now) && this.#store.outbox.drained) this.#forget();
    });
    if (this.#session) await this.#alarm.ringBy(this.#nextAlarmAt);
    await this.#store.sent();
    // A batch keeps a session live just as well.
    if (!this.#life.live || !this.#writer.quiet) return;
    await this.#host
      .heartbeat(this.#writer.id)
      .catch((cause) => this.#host.warn("a heartbeat failed", cause));
  }

  // What follows from the parts' state.

  get #now(): number {
    return this.#host.clock.now();
  }

  get #current(): { writer: SessionWriter; runner: SimulationRunner } {
    if (this.#session) return this.#session;
    throw new TickreelError(
      "not-found",
      "nobody is in this room; a room begins when its first player connects",
    );
  }

  get #writer(): SessionWriter {
    return this.#current.writer;
  }

  get #runner(): SimulationRunner {
    return this.#current.runner;
  }

  get #parts(): RoomParts {
    return { life: this.#life, seats: this.#seats, cues: this.#cues, writer: this.#writer };
  }

  /** Ticks in a second of the wall clock. A live room with no humans always runs, to record their leaving. */
  get #tickRate(): number {
    const runs = this.#life.state === "running" || (this.#life.live && this.#seats.humans.length === 0);
    return runs ? this.#writer.description.tickRate * this.#life.status.speed : 0;
  }

  /** Whether a cue that waits now will soon be played. */
  get #ticking(): boolean {
    return this.#tickRate > 0 && !this.#runner.failing;
  }

  get #nextAlarmAt(): number {
    const isIdle = occupancyOf(this.#parts) === null && this.#store.outbox.drained;
    return Math.min(
      Math.max(this.#now + HEARTBEAT_MS, isIdle ? this.#life.expiresAt : 0),
      this.#seats.nextReleaseAt,
    );
  }

  // Seats.

  /** Seats a socket. Gives false if the newcomer must first wait for a tick. */
  async #admit(socket: Socket, { address, name, resume }: Arrival): Promise<boolean> {
    await this.#releaseOverdue();
    if (resume) this.#welcome(socket, this.#seats.resume(resume), true);
    else if (!this.#life.live) {
      const build = await this.#host.currentBuild(address.game);
      await this.#host.register(address, build.description.maxPlayers);
      const world = await this.#openWorld(build);
      this.#vacate();
      this.#life.start(1);
      this.#begin(address, world);
      this.#welcome(socket, this.#seats.addHuman(name));
    } else {
      // The join before this one may lock the room.
      if (this.#ticking && this.#cues.changesPlayers) return false;
      requireFreeSeat(this.#parts);
      this.#welcome(socket, this.#seats.addHuman(name));
    }
    return true;
  }

  #welcome(socket: Socket, { id: player, resume }: Seat, resumed = false): void {
    const { id: session, tick, build } = this.#writer;
    const connection = this.#connections.add(socket, player, this.#now);
    connection.send({ type: "welcome", session, player, tick, resume, resumed, build: build.hash });
    const times = this.#life.state === "recovering" ? this.#life.reconnect(tick) : 0;
    if (times <= MAX_RECOVERIES_AT_ONE_TICK) return;
    this.#fail(`the runtime stopped ${times} times just after this tick; look for an endless loop`);
  }

  #holdSeat(player: string, hasLeft = false): void {
    this.#seats.hold(player, this.#now + (hasLeft ? 0 : this.#writer.description.reconnectSeconds * 1000));
  }

  /** Gives up silent sockets and overdue seats. The last human's leave is played at once, which ends the session. */
  async #releaseOverdue(): Promise<void> {
    for (const player of this.#connections.closeSilent(this.#now)) this.#holdSeat(player);
    this.#seats.releaseOverdue(this.#now);
    if (this.#seats.humans.length === 0) await this.#tick(1);
  }

  /** Sends away whoever still looks at a session that has ended. */
  #vacate(): void {
    this.#connections.closeAll(CLOSE_CODES.ended, "the session has ended");
    this.#seats.clear();
  }

  // Ticks.

  /** Plays the next ticks, the first with every cue that waits, and sends the frames. */
  async #tick(ticks: number): Promise<void> {
    if (!this.#life.live || this.#runner.backingOff) return;
    try {
      const { rolloverReason } = this.#writer;
      if (rolloverReason) await this.#continue(await this.#runner.copyWorld(), rolloverReason);
      const { id, tick } = this.#writer;
      const cues = this.#cues.at(tick + 1);
      const recipients = this.#connections.recipients();
      const viewers = recipients.map((connection) => connection.viewer(id));
      const played = await this.#runner.play(ticks, this.#seats.botDriven, { cues, viewers });
      this.#cues.drop(cues.length);
      for (const [index, frame] of played.frames?.entries() ?? []) recipients[index]?.sendFrame(id, frame);
      for (const { player, reason: message } of played.refusals) {
        if (!this.#seats.botDriven.includes(player))
          this.#connections.ofPlayer(player)?.send({ type: "error", code: "refused", message });
      }
      const ending = endingOf(played);
      if (ending) this.#end(ending);
      else if (this.#seats.humans.length === 0 && this.#cues.length === 0) {
        this.#end({ reason: "empty" }, await this.#runner.checksum());
      }
    } catch (error) {
      this.#handleSandboxError(error);
    }
  }

  async #step(): Promise<void> {
    const { tick } = this.#writer;
    await this.#tick(1);
    // A sandbox that was lost during a long pause is only found out by using it.
    if (this.#writer.tick === tick) await this.#tick(1);
    if (this.#writer.tick > tick || !this.#life.live) return;
    throw new TickreelError("unavailable", "the room's sandbox is not answering; try the step again");
  }

  /** Resolves once a tick has been played, or none is coming. */
  async #nextTick(): Promise<void> {
    if (this.#ticking) await new Promise<void>((resolve) => this.#tickWaiters.push(resolve));
  }

  /** Sends a whole frame to those who lack one, since a room that stands still has no tick to bring it. */
  async #catchUp(mayRetry = true): Promise<void> {
    if (!this.#runner.loaded && (!this.#life.live || this.#runner.backingOff)) return;
    const { id } = this.#writer;
    // The game's `visible` must not be asked about a player whom it has not met.
    const { joining } = this.#cues;
    const recipients = this.#connections.recipients().filter(({ player }) => !joining.includes(player));
    const viewers = recipients.map((connection) => connection.viewer(id));
    if (!viewers.some(({ whole }) => whole)) return;
    this.#connections.broadcastStatus(this.status());
    try {
      for (const [index, frame] of (await this.#runner.frames(viewers)).entries())
        recipients[index]?.sendFrame(id, frame);
      // A sandbox forgets a world that stands still for long. That is no fault of the game's.
      if (this.#life.state === "paused") this.#runner.resetBackoff();
    } catch (error) {
      this.#handleSandboxError(error);
      if (mayRetry) await this.#catchUp(false);
    }
  }

  #handleSandboxError(error: unknown): void {
    if (this.#runner.handleError(error) === "retry" || !this.#life.live) return;
    // The tick is not in the recording, so this is the only trace of what led to it.
    this.#fail(messageOf(error), this.#cues.at(this.#writer.tick + 1));
  }

  // Session transitions. The next world is opened first, so that a failure leaves the old session running.

  #currentBuild(): Promise<BuildInfo> {
    return this.#host.currentBuild(this.#writer.address.game);
  }

  #openWorld(build: BuildInfo): Promise<OpenWorld> {
    return openWorld(this.#host.openSandbox(build), randomOrigin(this.#now));
  }

  #begin(address: RoomAddress, world: OpenWorld, previous?: SessionWriter): void {
    this.#session?.runner.release();
    const writer = SessionWriter.begin(this.#destination(address), world, previous);
    this.#session = { writer, runner: new SimulationRunner(this.#host, writer, world) };
    const ending = endingOf(world.first);
    if (ending) this.#end(ending);
  }

  /** Goes on with the same world in a new session. */
  async #continue(world: OpenWorld, reason: string): Promise<void> {
    this.#writer.finish(reason, await this.#runner.checksum());
    this.#begin(this.#writer.address, world, this.#writer);
    this.#connections.broadcastStatus(this.status());
  }

  /** Starts again from `setup`, with everyone who has a seat. */
  async #restart(world: OpenWorld, reason: string): Promise<void> {
    this.#writer.finish(reason, await this.#runner.checksum());
    this.#life.start(this.#life.status.speed);
    this.#begin(this.#writer.address, world);
    for (const change of this.#seats.rejoin()) this.#writer.note("autoplay", change);
  }

  #end(ending: Ending, checksum?: string): void {
    this.#writer.finish(ending.reason, checksum);
    this.#life.end(ending, this.#now);
  }

  #fail(message: string, cues?: Cue[]): void {
    this.#writer.addFault(message, { fatal: true, cues });
    this.#end({ reason: "fault" });
  }

  #forget(): void {
    this.#vacate();
    this.#lobby.update(this.#writer.address, null);
    this.#life.forget();
    this.#session = undefined;
    this.#store.clear();
  }

  // Tasks and storage.

  #destination(address: RoomAddress): Destination {
    return { address, store: this.#store, clock: this.#host.clock };
  }

  #restore(record: RoomRecord): void {
    const writer = SessionWriter.restore(this.#destination(record.address), record);
    const sandbox = this.#host.openSandbox(writer.build);
    this.#session = { writer, runner: new SimulationRunner(this.#host, writer, { sandbox }) };
    if (!this.#life.live) return;
    const graceSeconds = Math.max(writer.description.reconnectSeconds, RESTART_GRACE_SECONDS);
    this.#seats.restore(record.seats, this.#now + graceSeconds * 1000);
    for (const { tick: _tick, ...cue } of record.cues) this.#cues.add(cue);
    if (this.#host.afterHang && this.#life.state === "recovering") writer.addFault(HANG, { fatal: false });
  }

  #save(): void {
    this.#cancelAutosave?.();
    this.#cancelAutosave = undefined;
    this.#writer.reconcile();
    this.#store.save(recordOf(this.#parts));
  }

  #saveLater(): void {
    this.#cancelAutosave ??= this.#host.clock.after(AUTOSAVE_MS, () => this.#runInBackground(() => {}));
  }

  /** Tells a player that their report is durable and, unless ingest is slow, listed. */
  async #acknowledge(connection: Connection, id: number): Promise<void> {
    await this.save();
    await this.#store.sent();
    connection.send({ type: "reported", id });
  }

  /** Runs a task in its turn. A tick is saved later, with those after it; any other task is saved now. */
  #run<T>(task: () => T | Promise<T>, save: "now" | "later" = "now"): Promise<T> {
    return this.#tasks(async () => {
      const tick = this.#session?.writer.tick;
      try {
        return await task();
      } finally {
        const hasTicked = this.#session?.writer.tick !== tick;
        if (this.#session) await this.#settle(save);
        this.#tickLoop.setRate(this.#tickRate);
        if (hasTicked || !this.#ticking) for (const resolve of this.#tickWaiters.splice(0)) resolve();
      }
    });
  }

  /** Runs a task that may start a session with a new world. That is opened first, so play goes on while a build loads. */
  async #runWithWorld<T>(build: BuildInfo, task: (fresh: OpenWorld) => Promise<T>): Promise<T> {
    const fresh = await this.#openWorld(build);
    try {
      return await this.#run(() => task(fresh));
    } finally {
      if (!this.#session?.runner.runs(fresh.simulation)) void fresh.simulation.close();
    }
  }

  #runInBackground(task: () => void | Promise<void>, save?: "now" | "later"): Promise<void> {
    return this.#run(task, save).catch((cause) => this.#host.warn("a task of the room failed", cause));
  }

  /** Brings the segment, the clients, storage, the lobby and the alarm into line with the room's state. */
  async #settle(save: "now" | "later"): Promise<void> {
    await this.#runner.closeSegmentIfDue().catch((error) => this.#handleSandboxError(error));
    await this.#catchUp();
    if (!this.#life.live) this.#runner.release();
    this.#connections.broadcastStatus(this.status());
    if (save === "now" || this.#store.journal.hasStaged) this.#save();
    else this.#saveLater();
    this.#lobby.update(this.#writer.address, occupancyOf(this.#parts));
    this.#alarm
      .ringBy(this.#nextAlarmAt)
      .catch((cause) => this.#host.warn("the room's alarm could not be set", cause));
  }
}
