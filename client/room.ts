import { createNanoEvents } from "nanoevents";
import type { Frame } from "../room/abi/frame.ts";
import type { AnyGame, SentInput, ShapeOf } from "../room/engine/game.ts";
import type { ErrorCode, TickreelError } from "../room/errors.ts";
import type { BuildView } from "../room/protocol/game.ts";
import type { Ending, RoomStatus, ServerMessage, Welcome } from "../room/protocol/socket.ts";
import { Animation, toViewEvent } from "./animation.ts";
import type { Connection, ConnectionState } from "./connection.ts";
import { type AnyInput, Inputs } from "./inputs.ts";
import { PerfTrack, type Timing } from "./perf-track.ts";
import { type ClientError, type Moment, Reports, toClientError } from "./reports.ts";
import { glideMs, Scene } from "./scene.ts";
import { SmoothedWorld } from "./smoothing.ts";
import type { Drawing, SendOptions, ViewEvent, ViewWorld } from "./view/view.ts";

const RETRY_BUILD_MS = 2000;

/** An input or another message that the room did not take. The code `refused` carries what `onInput` returned. */
export interface Refusal {
  code: ErrorCode | "refused";
  message: string;
}

/** The listeners of `room.on`, by event. */
export interface RoomEvents {
  /** The world has changed. */
  update(): void;
  /** Anything in `room.status` but the clock has changed. */
  status(status: RoomStatus): void;
  /** The game logged an entry for this player's view. */
  broadcast(event: ViewEvent): void;
  refusal(refusal: Refusal): void;
  /** The session has ended. */
  end(ending: Ending): void;
  /** `room.connection` has changed. */
  connection(state: ConnectionState): void;
  /** A ping has come back, and `room.rttMs` is new. */
  ping(): void;
  /** The room no longer had the seat after a reconnect, and gave a new one. */
  reseated(): void;
  /** The room has moved to another build, and its files have arrived or could not be fetched yet. */
  build(error?: unknown): void;
}

/** What `connect` has gathered by the time that there is a room. */
export interface Arrival {
  name: string;
  watching: boolean;
  connection: Connection;
  status: RoomStatus;
  /** Every message so far. */
  backlog: ServerMessage[];
  /** Of the build that `status` names. */
  files: BuildView;
  fetchFiles(build: string): Promise<BuildView>;
}

/** A room as one player or spectator has it. `connect` makes one. */
export class Room<G extends AnyGame = AnyGame> {
  /** The room's name or code, with which others can connect to it. */
  readonly name: string;
  /** Whether this is a spectator. */
  readonly watching: boolean;
  /** @internal The frames so far, for a view to start from. */
  readonly scene = new Scene();

  readonly #connection: Connection;
  readonly #fetchFiles: Arrival["fetchFiles"];
  readonly #events = createNanoEvents<RoomEvents>();
  readonly #inputs: Inputs;
  readonly #reports: Reports;
  readonly #perf: PerfTrack;
  #welcome: Welcome | undefined;
  #status: RoomStatus;
  #build: { hash: string; files: BuildView };
  /** Made by the first `world()`, so that a page that only mounts the view does none of this work. */
  #picture: { world: SmoothedWorld; stop(): void } | undefined;
  /** Broadcasts from before the caller of `connect` could listen. */
  #earlyEvents: ViewEvent[] | undefined = [];

  /** @internal */
  constructor({ name, watching, connection, status, backlog, files, fetchFiles }: Arrival) {
    this.name = name;
    this.watching = watching;
    this.#connection = connection;
    this.#status = status;
    this.#build = { hash: status.build, files };
    this.#fetchFiles = fetchFiles;
    this.#reports = new Reports(connection);
    this.#perf = new PerfTrack(connection);
    this.#inputs = new Inputs({
      transmit: (input) => connection.send({ type: "input", input }),
      fieldsOf: (type) => this.#build.files.description.inputs[type],
    });
    for (const message of backlog) this.#onMessage(message);
    connection.on("message", (message) => this.#onMessage(message));
    connection.on("state", (state) => this.#events.emit("connection", state));
    setTimeout(() => {
      const events = this.#earlyEvents ?? [];
      this.#earlyEvents = undefined;
      for (const event of events) this.#events.emit("broadcast", event);
    });
  }

  /** This player's id, to compare with an entity's `owner`. A spectator's is "", which owns nothing. */
  get me(): string {
    return this.watching ? "" : (this.#welcome?.player ?? "");
  }

  /** The id of the session that is being recorded. It changes at a restart or a rematch. */
  get session(): string {
    return this.#status.session;
  }

  /** Who is here, and whether the room is paused or has ended. */
  get status(): RoomStatus {
    return this.#status;
  }

  get connection(): ConnectionState {
    return this.#connection.state;
  }

  /** Why the room closed the connection for good, if it has. */
  get error(): TickreelError | undefined {
    return this.#connection.error;
  }

  /** The round trip of the latest ping. */
  get rttMs(): number | undefined {
    return this.#connection.rttMs;
  }

  /** A secret that takes this seat back as the `resume` of `connect`, such as after a reload of the page. */
  get resume(): string | undefined {
    return this.#connection.resume;
  }

  /** The tick that was last received. Keep it for a `report` whose text takes a while to type. */
  get moment(): Moment {
    return { session: this.session, tick: this.scene.mirror.tick };
  }

  /** @internal The running build's view and description, unless they are still on their way. */
  get files(): BuildView | undefined {
    return this.#build.hash === this.#status.build ? this.#build.files : undefined;
  }

  /** Calls `listener` at each such event, until the result is called. */
  on<Name extends keyof RoomEvents>(name: Name, listener: RoomEvents[Name]): () => void {
    return this.#events.on(name, listener);
  }

  /** Sends one of the game's inputs. Fields that are left out take their defaults. */
  send(input: SentInput<ShapeOf<G>>, options?: SendOptions): void {
    // Every game's inputs have this shape.
    this.#inputs.send(input as AnyInput, options);
  }

  /** What a view's `draw` gets, for this instant. */
  world(): ViewWorld<ShapeOf<G>> {
    // The caller of `connect` has named the game that these frames are of.
    return this.#worldAt(performance.now()) as unknown as ViewWorld<ShapeOf<G>>;
  }

  /**
   * Calls `draw` on every frame of a browser, as a view's is called, until the result is called. Its timings go to
   * the perf track, and what it throws to the game's maker.
   */
  animate(draw: Drawing<ShapeOf<G>>["draw"]): () => void {
    const animation = new Animation({
      worldAt: (nowMs) => this.#worldAt(nowMs),
      onTiming: (timing) => this.measure(timing),
    });
    const stopFeeding = this.scene.feed((frame) => animation.receive(frame));
    const stopDrawing = animation.start((world, events) => {
      const { ended, asleep = false } = this.#status;
      try {
        // As in `world()`.
        draw(world as unknown as ViewWorld<ShapeOf<G>>, { events, ended, asleep });
      } catch (error) {
        this.reportError(error);
        throw error;
      }
    });
    return () => {
      stopFeeding();
      stopDrawing();
    };
  }

  /** Flags a moment for the game's maker. It resolves once the room has stored it, and otherwise rejects with why. */
  report(text = "", moment = this.moment): Promise<void> {
    return this.#reports.report(text, moment);
  }

  /** Tells the game's maker of an error in the code that draws the game. Repeats are dropped. */
  reportError(thrown: unknown): void {
    this.reportViewError(toClientError(thrown), this.moment.tick);
  }

  /** Adds what a tick cost to this player's perf track. `animate` and `mountView` do so by themselves. */
  measure(timing: Timing): void {
    // A timing may still be on its way when the room restarts.
    if (!this.watching && timing.tick <= this.moment.tick) this.#perf.add(this.session, timing);
  }

  /** Starts a new session with the same players and options, once this one has ended. */
  rematch(): void {
    this.#connection.send({ type: "rematch" });
  }

  /** Gives up the seat, and closes the connection. */
  leave(): Promise<void> {
    this.#perf.flush();
    return this.#connection.close({ keepSeat: false });
  }

  /** Closes the connection as closing a tab does: the seat waits for its player. */
  disconnect(): Promise<void> {
    this.#perf.flush();
    return this.#connection.close({ keepSeat: true });
  }

  /** @internal */
  reportViewError(error: ClientError, tick: number): void {
    if (!this.watching) this.#reports.reportError(error, { session: this.session, tick });
  }

  /** @internal Notes a held input, to be sent when the player takes over from autoplay. */
  rememberHeld(input: AnyInput): void {
    this.#inputs.remember(input);
  }

  /** @internal Switches autoplay off, and says whether the room could be told. */
  takeOver(): boolean {
    return this.#connection.send({ type: "takeover" });
  }

  #onMessage(message: ServerMessage): void {
    if (message.type === "welcome") this.#onWelcome(message);
    else if (message.type === "status") this.#onStatus(message);
    else if (message.type === "state") this.#onFrame(message);
    else if (message.type === "pong") this.#events.emit("ping");
    else if (message.type === "reported" || message.id !== undefined) this.#reports.settle(message);
    // A fault is told by the `end` that follows it.
    else if (message.code !== "game-fault")
      this.#events.emit("refusal", { code: message.code, message: message.message });
  }

  #onWelcome(welcome: Welcome): void {
    const before = this.#welcome;
    const isSeatNew = welcome.resumed === false || (before !== undefined && before.player !== welcome.player);
    this.#welcome = welcome;
    if (isSeatNew) this.#inputs.startOver({ isSeatNew });
    else this.#inputs.distrust();
    if (before && isSeatNew && !this.watching) this.#events.emit("reseated");
  }

  #onStatus(status: RoomStatus): void {
    const before = this.#status;
    this.#status = status;
    if (status.build !== before.build) {
      this.scene.withdraw();
      void this.#loadBuild(status.build);
    }
    // A paused picture shows its tick exactly, and not a point on the way to it.
    if (status.paused && this.scene.hasBegun) this.scene.show({ type: "state", tick: this.moment.tick }, 0);
    this.#syncInputs(before);
    this.#events.emit("status", status);
    if (status.ended && !(before.ended && before.session === status.session))
      this.#events.emit("end", status.ended);
  }

  /** Brings the room up to date with the player's inputs. A status follows every welcome, so this covers reconnects. */
  #syncInputs(before: RoomStatus): void {
    const { session, ended, autoplay } = this.#status;
    if (session !== before.session) this.#inputs.startOver({ isSeatNew: this.#inputs.isUntouched });
    if (before.autoplay[this.me]?.on) this.#inputs.distrust();
    // An input would switch autoplay off, and drop its arm.
    if (!ended && !autoplay[this.me]?.on && !autoplay[this.me]?.armed) this.#inputs.catchUp();
  }

  #onFrame(frame: Frame): void {
    const { speed, paused } = this.#status;
    const ticksPerSecond = this.#build.files.description.tickRate * speed;
    this.scene.show(frame, paused ? 0 : glideMs(frame.tick - this.scene.mirror.tick, ticksPerSecond));
    this.#events.emit("update");
    for (const event of (frame.events ?? []).map(toViewEvent)) {
      if (this.#earlyEvents) this.#earlyEvents.push(event);
      else this.#events.emit("broadcast", event);
    }
  }

  #worldAt(nowMs: number): ViewWorld {
    if (!this.#picture) {
      const world = new SmoothedWorld(this.#build.files.description);
      const stop = this.scene.watch((frame, glide) => world.apply(frame, performance.now(), glide));
      this.#picture = { world, stop };
    }
    return this.#picture.world.at(nowMs);
  }

  async #loadBuild(hash: string): Promise<void> {
    const isWanted = (): boolean =>
      hash === this.#status.build && (this.connection === "open" || this.connection === "reconnecting");
    let failure: unknown;
    try {
      const files = await this.#fetchFiles(hash);
      if (!isWanted()) return;
      this.#build = { hash, files };
      this.#picture?.stop();
      this.#picture = undefined;
    } catch (error) {
      if (!isWanted()) return;
      failure = error;
      setTimeout(() => isWanted() && this.#loadBuild(hash), RETRY_BUILD_MS);
    }
    this.#events.emit("build", failure);
  }
}
