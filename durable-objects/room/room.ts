import pLimit from "p-limit";
import type { Cue } from "../../room/abi/cue.ts";
import type { FieldValues } from "../../room/abi/seed.ts";
import { randomOrigin, readOptions } from "../../room/engine/origin.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { stringifyExact } from "../../room/exact-json.ts";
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
import { RoomStore } from "../persistence/room-store.ts";
import type { SavedReader } from "../persistence/save-queue.ts";
import type { LogTail } from "../session/live-log.ts";
import { type OpenWorld, openWorld } from "../session/open-world.ts";
import { SessionWriter } from "../session/session-writer.ts";
import { endingOf, SimulationRunner } from "../session/simulation-runner.ts";
import { waitAtMost } from "../timing.ts";
import { Activity } from "./activity.ts";
import { admitNewcomer, admitSpectator, closeCodeOf, readmit, requireOptions } from "./admission.ts";
import { Alarm } from "./alarm.ts";
import { handleControl } from "./controls.ts";
import { CueQueue } from "./cue-queue.ts";
import { HEARTBEAT_MS, isAtRest, isDueToWake, isQuiet, nextAlarmAt } from "./deadlines.ts";
import { holdSeat, releaseOverdue } from "./departures.ts";
import { LifeCycle } from "./life-cycle.ts";
import { handleMessage } from "./messages.ts";
import { handleOutcome } from "./outcome.ts";
import { type RoomParts, requireFreeSeat, type Session } from "./parts.ts";
import { type HibernatedSocket, recordOf, restorePlayers, restoreSession } from "./restore.ts";
import { Seats } from "./seats.ts";
import { occupancyOf, statusOf } from "./status.ts";
import { TickLoop } from "./tick-loop.ts";

/** Under a second even when its timer is late, so that a restart loses at most a second of input. */
const AUTOSAVE_MS = 750;
const LISTING_WAIT_MS = 1000;
/** A game that takes the runtime down at the same tick each time would otherwise do so for ever. */
const MAX_RECOVERIES_AT_ONE_TICK = 3;

/** A new world for the players who have seats, and their saved data. */
type FreshWorld = OpenWorld & { saved: SavedReader | undefined };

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
  #session: Session | undefined;
  #cancelAutosave: (() => void) | undefined;
  #isRematching = false;
  #isHandingOver = false;

  constructor(host: RoomHost, hibernated: HibernatedSocket[] = []) {
    this.#host = host;
    this.#store = new RoomStore(host);
    this.#lobby = new LobbyClient(host);
    this.#alarm = new Alarm(host.clock);
    this.#tickLoop = new TickLoop(
      host.clock,
      (ticks) => this.#playDue(ticks),
      () => this.#session?.writer.tick ?? 0,
    );
    const record = this.#store.load();
    this.#life = new LifeCycle(record);
    if (!record) return;
    this.#session = restoreSession(host, this.#store, this.#life, record);
    restorePlayers(this.#parts, record, hibernated, this.#now);
    this.#answerPings();
  }

  /** Gives the socket a seat, or tells it why not and closes it. */
  async connect(socket: Socket, arrival: Arrival): Promise<void> {
    try {
      for (;;) {
        const saved = this.#needsSaved(arrival)
          ? await this.#readSaved(arrival.address, [arrival.player])
          : undefined;
        if (await this.#run(() => this.#admit(socket, arrival, saved))) break;
        await this.#nextTick();
      }
      // Whoever calls `join` next must find this seat taken.
      await this.#lobby.settled();
    } catch (error) {
      if (!isRequestError(error)) this.#host.warn("a player could not be seated", error);
      refuseSocket(socket, error, closeCodeOf(error, arrival));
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
      if (message?.type === "seen" && !this.#life.live) this.#saveLater();
      if (reportId !== undefined) void this.#acknowledge(connection, reportId);
      if (message?.type === "rematch") this.#rematch().catch((error) => connection.sendError(error));
    } catch (error) {
      connection.sendError(error, reportId);
    }
    if (this.#cues.length > queued) this.#saveLater();
    if (connection.closed) this.disconnect(socket, CLOSE_CODES.flooded);
    // A room that stands still has no next tick to pass this on.
    else if (log.total !== logged || connection.behind !== behind || this.#mustWake)
      void this.#runInBackground(() => {});
  }

  /** Takes the news that a socket has closed. Unless its player has left, their seat waits for them. */
  disconnect(socket: Socket, code: number): void {
    void this.#runInBackground(async () => {
      const connection = this.#connections.remove(socket);
      if (!connection) return;
      const hasLeft = code === CLOSE_CODES.left || code === CLOSE_CODES.flooded;
      holdSeat(this.#parts, connection.player, this.#now, hasLeft);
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
  async log(session: string): Promise<LogTail | undefined> {
    if (!this.#life.live || this.#writer.id !== session) return undefined;
    const tail = this.#writer.log.tail();
    if (tail.dropped === 0 || !this.#writer.description.sleep) return tail;
    // Hibernation empties the live log, and the stored session has all of it.
    await this.flush(session);
    return undefined;
  }

  /** Does what the owner asks, and resolves once it is done. In a paused room, a tune or a new bot waits for a step. */
  async control(control: Control): Promise<RoomStatus> {
    const { action } = control;
    const apply = async (fresh?: FreshWorld): Promise<RoomStatus> => {
      if (action !== "stop") this.#wake();
      handleControl(this.#parts, control);
      this.#current.activity.press(this.#writer.tick, this.#now);
      if (action === "stop") this.#end({ reason: "stopped" }, await this.#runner.checksum());
      if (fresh) await this.#restart(fresh, "restart");
      if (action === "step") await this.#step();
      return this.status();
    };
    const status = await (action === "restart"
      ? this.#runWithWorld(await this.#currentBuild(), apply)
      : this.#run(apply));
    if (["tune", "add-bot", "remove-bot"].includes(action)) await this.#nextTick();
    if (["pause", "restart", "stop"].includes(action)) await this.#store.sent();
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
      this.#wake();
      this.#seats.retryBots();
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

  /** Ends the session, and gives its id, if one was being played. A game that sleeps does that instead. */
  async stop(): Promise<string | undefined> {
    const id = await this.#run(async () => {
      if (!this.#life.live) return undefined;
      if (this.#writer.description.sleep) {
        this.#recover();
        if (this.#life.state === "running") await this.#tick(1);
        this.#current.activity.forgetLastCue();
        return undefined;
      }
      this.#end({ reason: "stopped" }, await this.#runner.checksum());
      return this.#writer.id;
    });
    await this.#store.sent();
    await this.#handOver();
    return id;
  }

  /** Saves the room as it stands, and resolves once that is durable. */
  async save(): Promise<void> {
    await this.#runInBackground(() => {});
    await this.#store.durable();
  }

  /** Sends ingest all that the room has of a session, for someone who is about to read it. */
  async flush(session: string): Promise<void> {
    const isNeeded = this.#session?.writer.id === session && (!this.#isSleeping || this.#writer.hasUnsent);
    if (isNeeded) await this.#run(() => this.#session?.writer.flush());
    await this.#store.sent();
  }

  /** Does the routine work: timeouts, the game's timer, heartbeats, and forgetting an ended room. Rejects if no alarm follows. */
  async alarm(): Promise<void> {
    this.#alarm.reset();
    this.#lobby.expire();
    const wasVacant = !this.#session;
    await this.#run(async () => {
      // With nobody back after a restart, the room still has to reach its sleep.
      if (this.#session && (this.#writer.description.sleep || isQuiet(this.#parts, this.#now)))
        this.#recover();
      await this.#releaseOverdue();
      if (this.#session?.writer.quiet) this.#writer.flush();
      if (this.#life.hasExpired(this.#now) && this.#store.drained) this.#forget();
    });
    if (this.#session) await this.#alarm.ringBy(nextAlarmAt(this.#parts, this.#now));
    // The object of a forgotten room deletes its empty database at one last alarm.
    else if (!wasVacant) await this.#alarm.ringBy(this.#now + HEARTBEAT_MS);
    await this.#store.sent();
    if (this.#isSleeping) return this.#handOver();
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

  get #current(): Session {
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
    const { writer, activity, options } = this.#current;
    return {
      life: this.#life,
      seats: this.#seats,
      cues: this.#cues,
      tickLoop: this.#tickLoop,
      connections: this.#connections,
      store: this.#store,
      lobby: this.#lobby,
      writer,
      activity,
      options,
    };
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

  /** Differs after any tick that changes the status, the occupancy or the alarm. A failure is always logged. */
  get #newsMark(): string {
    const writer = this.#session?.writer;
    return `${this.#life.state} ${writer?.id} ${writer?.log.total} ${writer?.locked}`;
  }

  get #isSleeping(): boolean {
    return this.#life.state === "sleeping";
  }

  get #mustWake(): boolean {
    return this.#isSleeping && isDueToWake(this.#parts, this.#now);
  }

  // Seats.

  /** Whether this is a newcomer to a live session, whose saved data must be read before they are seated. */
  #needsSaved(arrival: Arrival): arrival is Arrival & { player: string } {
    const { player, resume, watch } = arrival;
    const isNewcomer = player !== undefined && !resume && !watch && !this.#seats.claimedBy({ player });
    return isNewcomer && this.#life.live && this.#writer.description.saved !== undefined;
  }

  #readSaved({ game }: RoomAddress, players: string[]): Promise<SavedReader> {
    return this.#store.saves.read(game, players, this.#session?.writer.id);
  }

  /** Seats a socket. Gives false if the newcomer must first wait for a tick, or for their saved data. */
  async #admit(socket: Socket, arrival: Arrival, saved: SavedReader | undefined): Promise<boolean> {
    await this.#releaseOverdue();
    const seat = arrival.watch ? undefined : this.#seats.claimedBy(arrival);
    if (arrival.watch) admitSpectator(this.#parts, socket, arrival, this.#now);
    else if (seat) readmit(this.#parts, socket, seat, arrival, this.#now);
    else if (!this.#life.live) await this.#open(socket, arrival);
    else {
      // The join before this one may lock the room.
      if ((this.#ticking && this.#cues.changesPlayers) || (this.#needsSaved(arrival) && !saved)) return false;
      requireOptions(arrival, this.#writer.description, this.#current.options);
      requireFreeSeat(this.#parts);
      admitNewcomer(this.#parts, socket, arrival, saved, this.#now);
    }
    if (!arrival.watch) this.#recover();
    return true;
  }

  /** Begins a session for the first player. */
  async #open(socket: Socket, arrival: Arrival): Promise<void> {
    const { address, visitor, player } = arrival;
    const build = await this.#host.currentBuild(address.game);
    const { maxPlayers, saved: savedFields } = build.description;
    const asked = readOptions(build.description, arrival.options);
    const saved = player && savedFields ? await this.#readSaved(address, [player]) : undefined;
    const options = (await this.#host.register(address, visitor, maxPlayers)) ?? asked;
    requireOptions(arrival, build.description, options);
    const world = await this.#openWorld(build, options);
    this.#vacate();
    this.#life.start(1);
    this.#begin(address, world, { options });
    admitNewcomer(this.#parts, socket, arrival, saved, this.#now);
  }

  /** Gives up whoever is overdue. The last human's leave is played at once, which ends the session. */
  async #releaseOverdue(): Promise<void> {
    if (this.#session) releaseOverdue(this.#parts, this.#now);
    if (this.#seats.humans.length === 0) await this.#tick(1);
  }

  /** Sends away whoever still looks at a session that has ended. */
  #vacate(): void {
    this.#connections.closeAll(CLOSE_CODES.ended, "the session has ended");
    this.#seats.clear();
  }

  // Ticks.

  /** Plays the ticks that the clock has come to. An early input begins a turn, so that each frame's `ack` is known. */
  async #playDue(ticks: number): Promise<void> {
    let left = ticks;
    do {
      await this.#runInBackground(() => {
        const next = (this.#session?.writer.tick ?? 0) + 1;
        const turn = Math.min(left, this.#cues.dueTickAfter(next) - next);
        left -= turn;
        return this.#tick(turn);
      }, "later");
    } while (left > 0 && this.#ticking);
  }

  /** Plays the next ticks, the first with every cue that is due, and sends the frames. */
  async #tick(ticks: number): Promise<void> {
    if (!this.#life.live || this.#runner.backingOff) return;
    this.#wake();
    try {
      const { rolloverReason } = this.#writer;
      if (rolloverReason) await this.#continue(await this.#runner.copyWorld(), rolloverReason);
      const { id, tick } = this.#writer;
      const { cues, drop } = this.#cues.dueAt(tick + 1);
      const { viewers, send } = this.#connections.recipients(id, (player) =>
        this.#seats.ackOf(player, tick + 1),
      );
      const played = await this.#runner.play(ticks, this.#seats.botDriven, { cues, viewers });
      drop();
      send(played.frames ?? []);
      handleOutcome(this.#parts, played);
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
    if (!this.#connections.lackWholeFrame(this.#writer.id)) return;
    // The game's `visible` must not be asked about a player whom it has not met.
    const { viewers, send } = this.#connections.recipients(
      this.#writer.id,
      (player) => this.#seats.ackOf(player),
      this.#cues.joining,
    );
    if (!viewers.some(({ whole }) => whole)) return;
    this.#connections.broadcastStatus(this.status());
    try {
      send(await this.#runner.frames(viewers));
      // A sandbox forgets a world that stands still for long. That is no fault of the game's.
      if (this.#tickRate === 0) this.#runner.resetBackoff();
    } catch (error) {
      this.#handleSandboxError(error);
      if (mayRetry) await this.#catchUp(false);
    }
  }

  #handleSandboxError(error: unknown): void {
    if (this.#runner.handleError(error) === "retry" || !this.#life.live) return;
    // The tick is not in the recording, so this is the only trace of what led to it.
    this.#fail(messageOf(error), this.#cues.dueAt(this.#writer.tick + 1).cues);
  }

  // Stopping and starting the clock.

  /** Goes on after a restart, unless the game has brought the runtime down too often at this tick. */
  #recover(): void {
    const times = this.#life.state === "recovering" ? this.#life.recover(this.#writer.tick) : 0;
    if (times <= MAX_RECOVERIES_AT_ONE_TICK) return;
    this.#fail(`the runtime stopped ${times} times just after this tick; look for an endless loop`);
  }

  async #sleepIfQuiet(): Promise<void> {
    if (this.#life.state !== "running" || !this.#ticking || this.#cues.length > 0) return;
    if (!isQuiet(this.#parts, this.#now) || !(await this.#runner.suspend())) return;
    this.#life.sleep(this.#now);
    this.#answerPings();
  }

  /** Has the runtime answer pings for exactly as long as the room is sleeping. */
  #answerPings(): void {
    const { tick } = this.#writer;
    this.#host.answerPings(this.#isSleeping ? stringifyExact({ type: "pong", tick }) : null);
  }

  /** Starts the clock, if the room is sleeping. Only a game that declares `sleep` learns that time has passed. */
  #wake(): void {
    if (!this.#isSleeping) return;
    const seconds = this.#life.wake(this.#now);
    this.#answerPings();
    this.#connections.resetSilence(this.#now);
    if (!this.#writer.description.sleep) return;
    this.#cues.addFirst({ type: "wake", seconds });
    this.#current.activity.wake(this.#now);
  }

  /** Brings a sleeping room to rest: sends what it holds, and tells D1 how long its session stays live. */
  async #handOver(): Promise<void> {
    if (this.#isHandingOver || !this.#isSleeping || isAtRest(this.#parts, this.#now)) return;
    this.#isHandingOver = true;
    try {
      await Promise.all([this.#store.sent(), this.#lobby.settled()]);
      if (!this.#isSleeping || !this.#store.drained) return;
      const { writer, activity } = this.#current;
      if (activity.listedUntil(writer.id) <= this.#now) {
        const until = activity.expiresAt(writer);
        await this.#host.heartbeat(writer.id, until);
        activity.list(writer.id, until);
      }
      await this.#run(() => {});
    } catch (cause) {
      this.#host.warn("a sleeping room could not be listed yet", cause);
    } finally {
      this.#isHandingOver = false;
    }
  }

  // Session transitions. The next world is opened first, so that a failure leaves the old session running.

  #currentBuild(): Promise<BuildInfo> {
    return this.#host.currentBuild(this.#writer.address.game);
  }

  #openWorld(build: BuildInfo, options: FieldValues | undefined): Promise<OpenWorld> {
    return openWorld(
      this.#host.openSandbox(build),
      randomOrigin(this.#now, build.description.options && options),
    );
  }

  /** Begins a session. One that continues another is given that one's writer and activity. */
  #begin(address: RoomAddress, world: OpenWorld, kept: Pick<Session, "options"> & Partial<Session>): void {
    this.#session?.runner.release();
    const destination = { address, store: this.#store, clock: this.#host.clock };
    const writer = SessionWriter.begin(destination, world, kept.writer);
    const { options, activity = Activity.begin(writer.tick, this.#now) } = kept;
    activity.play(world.first);
    this.#session = { writer, runner: new SimulationRunner(this.#host, writer, world), activity, options };
    const ending = endingOf(world.first);
    if (ending) this.#end(ending);
  }

  /** Goes on with the same world in a new session. */
  async #continue(world: OpenWorld, reason: string): Promise<void> {
    this.#writer.finish(reason, await this.#runner.checksum());
    this.#begin(this.#writer.address, world, this.#current);
    this.#connections.broadcastStatus(this.status());
  }

  /** Starts again from `setup`, with everyone who has a seat. */
  async #restart(world: FreshWorld, reason: string): Promise<void> {
    this.#writer.finish(reason, await this.#runner.checksum());
    this.#life.start(this.#life.status.speed);
    this.#begin(this.#writer.address, world, { options: this.#current.options });
    for (const change of this.#seats.rejoin(world.saved)) this.#writer.note("autoplay", change);
  }

  /** Starts again at a player's request. Several may ask at once, and only the first counts. */
  async #rematch(): Promise<void> {
    if (this.#life.live || this.#isRematching) return;
    this.#isRematching = true;
    try {
      await this.#runWithWorld(await this.#currentBuild(), async (fresh) => {
        if (this.#life.state === "ended" && this.#seats.humans.length > 0)
          await this.#restart(fresh, "rematch");
      });
    } finally {
      this.#isRematching = false;
    }
  }

  #end(ending: Ending, checksum?: string): void {
    this.#writer.finish(ending.reason, checksum);
    this.#life.end(ending, this.#now);
    this.#answerPings();
    this.#connections.resetSilence(this.#now);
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

  #save(): void {
    this.#cancelAutosave?.();
    this.#cancelAutosave = undefined;
    this.#writer.reconcile();
    if (this.#life.state !== "running") this.#store.saves.hurry();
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
      const newsMark = save === "later" ? this.#newsMark : undefined;
      try {
        return await task();
      } finally {
        if (this.#mustWake) await this.#tick(1);
        const hasTicked = this.#session?.writer.tick !== tick;
        if (this.#session) await this.#settle(save, newsMark);
        this.#tickLoop.setRate(this.#tickRate);
        if (hasTicked || !this.#ticking) for (const resolve of this.#tickWaiters.splice(0)) resolve();
      }
    });
  }

  /** Runs a task that may start a session with a new world. That is opened first, so play goes on while a build loads. */
  async #runWithWorld<T>(build: BuildInfo, task: (fresh: FreshWorld) => Promise<T>): Promise<T> {
    const fresh = await this.#openWorld(build, this.#current.options);
    try {
      for (;;) {
        const players = this.#seats.humans.map(({ id }) => id);
        const saved = build.description.saved && (await this.#readSaved(this.#writer.address, players));
        const done = await this.#run(async () => {
          // Whoever was seated during the read would join with none of their saved data.
          if (saved && this.#seats.humans.some(({ id }) => !players.includes(id))) return undefined;
          return { result: await task({ ...fresh, saved }) };
        });
        if (done) return done.result;
      }
    } finally {
      if (!this.#session?.runner.runs(fresh.simulation)) void fresh.simulation.close();
    }
  }

  #runInBackground(task: () => void | Promise<void>, save?: "now" | "later"): Promise<void> {
    return this.#run(task, save).catch((cause) => this.#host.warn("a task of the room failed", cause));
  }

  /**
   * Brings the segment, the clients, storage, the lobby and the alarm into line with the room's state.
   * A tick gives the `newsMark` from before it, since most change no status, and that is costly to find out.
   */
  async #settle(save: "now" | "later", newsMark: string | undefined): Promise<void> {
    await this.#runner.closeSegmentIfDue().catch((error) => this.#handleSandboxError(error));
    await this.#catchUp();
    await this.#sleepIfQuiet().catch((error) => this.#handleSandboxError(error));
    if (!this.#life.live || this.#isSleeping) this.#runner.release();
    const hasNews = newsMark !== this.#newsMark;
    if (hasNews) this.#connections.broadcastStatus(this.status());
    if (save === "now" || this.#store.journal.hasStaged) this.#save();
    else this.#saveLater();
    if (!hasNews) return;
    this.#lobby.update(this.#writer.address, occupancyOf(this.#parts));
    const time = nextAlarmAt(this.#parts, this.#now);
    const alarm = isAtRest(this.#parts, this.#now) ? this.#alarm.ringAt(time) : this.#alarm.ringBy(time);
    alarm.catch((cause) => this.#host.warn("the room's alarm could not be set", cause));
    void this.#handOver();
  }
}
