import { createNanoEvents } from "nanoevents";
import type { Entry } from "../room/abi/entry.ts";
import type { Frame } from "../room/abi/frame.ts";
import type { AnyGame, SentInput, ShapeOf } from "../room/engine/game.ts";
import type { ErrorCode, TickreelError } from "../room/errors.ts";
import { predictorsOf } from "../room/picture/load-predictor.ts";
import type { Picture } from "../room/picture/picture.ts";
import type { BuildView } from "../room/protocol/game.ts";
import type { Ending, Pong, RoomStatus, ServerMessage, Welcome } from "../room/protocol/socket.ts";
import type { SeenPart } from "../room/recording/track.ts";
import { animate, toViewEvent } from "./animation.ts";
import type { Connection, ConnectionState } from "./connection.ts";
import { Feed } from "./feed.ts";
import { type AnyInput, Inputs } from "./inputs.ts";
import type { Aim } from "./netcode/news.ts";
import { Screen } from "./netcode/screen.ts";
import { PerfTrack, type Timing } from "./perf-track.ts";
import { type ClientError, type Moment, Reports, toClientError } from "./reports.ts";
import type { Scene } from "./scene.ts";
import { SeenTrack } from "./seen-track.ts";
import type { Drawing, SendOptions, ViewEvent, ViewWorld } from "./view/view.ts";
import { worldOf } from "./view/world.ts";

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
  isLocal: boolean;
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
  /** @internal Whether the platform is on this computer, so that the player is the game's maker. */
  readonly isLocal: boolean;
  /** @internal The frames so far, for a view to start from. */
  readonly scene: Scene;
  /** @internal All that a view's frame needs to make its own pictures. */
  readonly feed: Feed;
  /** @internal The views that are mounted. While one is, its pictures are what the player sees. */
  readonly views = new Set<object>();

  readonly #connection: Connection;
  readonly #fetchFiles: Arrival["fetchFiles"];
  readonly #events = createNanoEvents<RoomEvents>();
  readonly #inputs: Inputs;
  readonly #reports: Reports;
  readonly #perf: PerfTrack;
  readonly #seen: SeenTrack;
  /** For each call of `animate`, the events that it has yet to draw. */
  readonly #undrawn = new Set<Entry[]>();
  #welcome: Welcome | undefined;
  #status: RoomStatus;
  #build: { hash: string; files: BuildView };
  /** Made by the first `world()`, so that a page that only mounts the view does none of this work. */
  #shown: { screen: Screen; stop(): void } | undefined;
  /** The picture that `animate` is drawing at this moment. */
  #drawing: Picture | undefined;
  /** Broadcasts from before the caller of `connect` could listen. */
  #earlyEvents: ViewEvent[] | undefined = [];

  /** @internal */
  constructor({ name, watching, isLocal, connection, status, backlog, files, fetchFiles }: Arrival) {
    this.name = name;
    this.watching = watching;
    this.isLocal = isLocal;
    this.#connection = connection;
    this.#status = status;
    this.#build = { hash: status.build, files };
    this.#fetchFiles = fetchFiles;
    this.#reports = new Reports(connection);
    this.#perf = new PerfTrack(connection);
    this.#seen = new SeenTrack(connection, status.asleep === true);
    this.feed = new Feed(connection, () => this.#build.files.description);
    this.scene = this.feed.scene;
    this.#inputs = new Inputs({
      transmit: (input, aim) => this.feed.send(input, aim ?? this.#aim()),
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
    this.#inputs.send((this.#shown?.screen.address(input) ?? input) as AnyInput, options);
  }

  /** What a view's `draw` gets, for this instant: interpolated, and predicted if the game declares `predict`. */
  world(): ViewWorld<ShapeOf<G>> {
    return this.#worldOf(this.#drawing ?? this.#pictureAt(performance.now()));
  }

  /**
   * Calls `draw` on every frame of a browser, as a view's is called, until the result is called. Its timings go to
   * the perf track, and what it throws to the game's maker.
   */
  animate(draw: Drawing<ShapeOf<G>>["draw"]): () => void {
    const undrawn: Entry[] = [];
    this.#undrawn.add(undrawn);
    const stop = animate({
      pictureAt: (nowMs) => this.#pictureAt(nowMs),
      onTiming: (timing) => this.measure(timing),
      draw: (picture) => {
        const { ended, asleep = false } = this.#status;
        this.#drawing = picture;
        try {
          draw(this.#worldOf(picture), { events: undrawn.splice(0).map(toViewEvent), ended, asleep });
        } catch (error) {
          this.reportError(error);
          throw error;
        } finally {
          this.#drawing = undefined;
        }
      },
    });
    return () => {
      this.#undrawn.delete(undrawn);
      stop();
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
    this.#flushTracks();
    return this.#connection.close({ keepSeat: false });
  }

  /** Closes the connection as closing a tab does: the seat waits for its player. */
  disconnect(): Promise<void> {
    this.#flushTracks();
    return this.#connection.close({ keepSeat: true });
  }

  /** @internal */
  reportViewError(error: ClientError, tick: number): void {
    if (!this.watching) this.#reports.reportError(error, { session: this.session, tick });
  }

  /** @internal Tells the game's maker of something that is wrong with its prediction. */
  reportProblem(message: string, tick: number): void {
    this.#reports.reportError({ message, stack: "", prediction: true }, { session: this.session, tick });
  }

  /** @internal Sends an input that a view's frame has aimed. */
  sendAimed(input: AnyInput, options: SendOptions, aim: Aim): void {
    this.#inputs.send(input, options, aim);
  }

  /** @internal */
  addSeen(session: string, part: SeenPart): void {
    if (!this.watching) this.#seen.add(session, part);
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
    else if (message.type === "pong") this.#onPong(message);
    else if (message.type === "reported" || message.id !== undefined) this.#reports.settle(message);
    // A fault is told by the `end` that follows it.
    else if (message.code !== "game-fault")
      this.#events.emit("refusal", { code: message.code, message: message.message });
  }

  #onWelcome(welcome: Welcome): void {
    const before = this.#welcome;
    const isSeatNew = welcome.resumed === false || (before !== undefined && before.player !== welcome.player);
    this.#welcome = welcome;
    this.feed.onWelcome(welcome);
    if (before && before.player !== welcome.player) this.#dropScreen();
    if (isSeatNew) this.#inputs.startOver({ isSeatNew });
    else this.#inputs.distrust();
    if (before && isSeatNew && !this.watching) this.#events.emit("reseated");
  }

  #onStatus(status: RoomStatus): void {
    const before = this.#status;
    this.#status = status;
    if (status.build !== before.build) {
      this.scene.withdraw();
      this.#dropScreen();
      void this.#loadBuild(status.build);
    }
    this.feed.onStatus(status);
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
    this.feed.onFrame(frame);
    this.#events.emit("update");
    for (const event of (frame.events ?? []).map(toViewEvent)) {
      if (this.#earlyEvents) this.#earlyEvents.push(event);
      else this.#events.emit("broadcast", event);
    }
  }

  #onPong(pong: Pong): void {
    this.feed.onPong(pong);
    this.#events.emit("ping");
  }

  #aim(): Aim {
    const drawn = this.views.size === 0 ? this.#shown?.screen.aim(performance.now()) : undefined;
    return drawn ?? this.feed.aim();
  }

  #worldOf(picture: Picture | undefined): ViewWorld<ShapeOf<G>> {
    const { tick, entities, players, tunables, options, saved } = this.scene.mirror;
    const shown = picture ?? { tick, entities, players, tunables, options, saved, keys: [] };
    // The caller of `connect` has named the game that these frames are of.
    return worldOf(shown, this.#build.files.description.tickRate) as unknown as ViewWorld<ShapeOf<G>>;
  }

  #pictureAt(nowMs: number): Picture | undefined {
    this.#shown ??= this.#openScreen();
    const picture = this.#shown.screen.draw(nowMs);
    for (const undrawn of this.#undrawn) undrawn.push(...(picture?.events ?? []));
    return picture;
  }

  /** While a new build's files are on their way, its frames are drawn with no prediction and no track. */
  #openScreen(): { screen: Screen; stop(): void } {
    const { files, watching } = this;
    const screen = new Screen({
      description: this.#build.files.description,
      player: this.me,
      roomClock: this.feed.roomClock,
      predictors: files?.predictor && !watching ? predictorsOf(files.predictor) : undefined,
      explain: this.isLocal,
      onPart: (session, part) => files && this.views.size === 0 && this.addSeen(session, part),
      onProblem: (message) => this.reportProblem(message, this.moment.tick),
    });
    return { screen, stop: this.feed.subscribe((news) => screen.receive(news)) };
  }

  #dropScreen(): void {
    this.#shown?.screen.flush();
    this.#shown?.stop();
    this.#shown = undefined;
  }

  #flushTracks(): void {
    this.#perf.flush();
    this.#shown?.screen.flush();
  }

  async #loadBuild(hash: string): Promise<void> {
    const isWanted = (): boolean =>
      hash === this.#status.build && (this.connection === "open" || this.connection === "reconnecting");
    let failure: unknown;
    try {
      const files = await this.#fetchFiles(hash);
      if (!isWanted()) return;
      this.#build = { hash, files };
      this.#dropScreen();
      // The new build may tick at another rate, or be the first that predicts.
      this.feed.onStatus(this.#status);
      this.feed.measureClock();
    } catch (error) {
      if (!isWanted()) return;
      failure = error;
      setTimeout(() => isWanted() && this.#loadBuild(hash), RETRY_BUILD_MS);
    }
    this.#events.emit("build", failure);
  }
}
