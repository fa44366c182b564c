import { setImmediate } from "node:timers/promises";
import { Room } from "../../durable-objects/room/room.ts";
import { TickreelError } from "../../room/errors.ts";
import { parseSegment } from "../../room/recording/segment.ts";
import { streamOf } from "../../room/recording/stream.ts";
import { isTrack, parseTrack } from "../../room/recording/track.ts";
import { plainSandbox } from "./engine.ts";
import { Player } from "./player.ts";

/**
 * The real `Room` on a clock that only `pass` moves, with storage in a map, so that minutes take
 * milliseconds and any part can be made to fail. `services` replaces the stand-ins for the platform.
 */
export class RoomRig {
  now = 1_798_000_000_000;
  room: Room;
  storage = new Map<string, string>();
  alarmAt: number | null = null;
  /** What ingest has stored, as text, by `<session>/<seq>`. */
  ingested = new Map<string, string>();
  tracks = [];
  /** Each batch that ingest took: when, and its pieces' headers. */
  batches = [];
  heartbeats = [];
  warnings = [];
  occupancy = null;
  /** What the runtime would answer a bare ping with. */
  pong: string | null = null;
  /** Storage writes, alarms set, and calls that write to D1, R2 or the lobby. */
  writes = 0;
  /** Each may throw. `write` is given the function that commits. */
  hooks = {
    write: (commit, _changes) => commit(),
    sync: () => {},
    ingest: (_header) => {},
    call: (_method) => {},
  };

  #address;
  #services;
  #sandboxes = new Map();
  #current: string;
  #timers = new Set();
  #sockets = new Map<Player, { socket; attachment? }>();
  #life = 0;

  constructor(game, { services = {}, address = { game: "game", room: "room" } } = {}) {
    this.#address = address;
    this.#services = services;
    if (game) this.publish(game);
    this.#start();
  }

  get sandbox() {
    return this.#sandboxes.get(this.#current);
  }

  get timers(): number {
    return this.#timers.size;
  }

  publish(game): void {
    this.#current = `build-${this.#sandboxes.size + 1}`;
    this.#sandboxes.set(this.#current, plainSandbox(game, this.#current));
  }

  /** The stored sessions' ids, oldest first. */
  get sessions(): string[] {
    return [...new Set([...this.ingested.keys()].map((key) => key.split("/")[0]))];
  }

  segments(session = this.sessions.at(-1)) {
    const own = [...this.ingested].filter(([key]) => key.startsWith(`${session}/`));
    return own.map(([, text]) => parseSegment(JSON.parse(text)));
  }

  stream(session?: string) {
    return streamOf(this.#address.game, this.segments(session));
  }

  entries(kind: string, session?: string) {
    const log = this.segments(session).flatMap((segment) => segment.log);
    return log
      .filter((entry) => entry.kind === kind)
      .map((entry) => ({ ...entry, ...JSON.parse(entry.facts) }));
  }

  /** Moves the clock, firing each timer and alarm at its time. */
  async pass(ms: number): Promise<void> {
    const end = this.now + ms;
    for (;;) {
      await setImmediate();
      const [timer] = [...this.#timers].sort((a, b) => a.at - b.at);
      const next = Math.min(timer?.at ?? Infinity, this.alarmAt ?? Infinity);
      if (next > end) break;
      this.now = Math.max(this.now, next);
      if (timer?.at === next) {
        this.#timers.delete(timer);
        timer.callback();
      } else {
        this.alarmAt = null;
        void this.room.alarm();
      }
    }
    this.now = end;
  }

  /** Lets time pass until the promise settles. */
  async finish<T>(promise: Promise<T>): Promise<T> {
    let settled = false;
    const done = () => (settled = true);
    promise.then(done, done);
    for (await this.pass(0); !settled; ) await this.pass(1);
    return promise;
  }

  /** Has the room send what it holds, as a reader of the live session does. */
  flush() {
    return this.finish(this.room.flush(this.room.status().session));
  }

  control(control) {
    return this.finish(this.room.control(control));
  }

  async connect(name = "", resume?: string, more = {}): Promise<Player> {
    return this.finish(this.arrive(name, resume, more));
  }

  /** As `connect`, but the caller makes time pass. */
  async arrive(name = "", resume?: string, more = {}): Promise<Player> {
    const isOpen = () => player.closedWith === undefined;
    const player = new Player({
      send: (data) => isOpen() && this.room.receive(socket, data),
      close: (code = 1005) => {
        if (isOpen()) this.room.disconnect(socket, code);
        player.closed(code);
      },
    });
    const socket = {
      accept() {},
      send: (text) => isOpen() && player.receive(text),
      close: (code) => player.closed(code),
      attach: (attachment) => this.#sockets.set(player, { socket, attachment }),
    };
    await this.room.connect(socket, { address: this.#address, visitor: {}, name, resume, ...more });
    return player;
  }

  /** Loses all but storage and the alarm, with no warning, as the runtime does. */
  restart(): void {
    this.#timers.clear();
    this.pong = null;
    for (const player of this.#sockets.keys()) player.closed(1006);
    this.#start();
  }

  /** Loses memory but keeps the sockets, as the runtime does to an object with no timer. */
  hibernate(): void {
    if (this.#timers.size > 0) throw new Error("a room with a timer cannot hibernate");
    this.#start();
  }

  #start(): void {
    const life = ++this.#life;
    const isDead = () => life !== this.#life;
    const never = new Promise(() => {});
    this.room = new Room(
      {
        storage: {
          get: (key) => this.storage.get(key),
          keys: (prefix) => [...this.storage.keys()].filter((key) => key.startsWith(prefix)).sort(),
          write: async (changes) =>
            isDead() ? never : this.hooks.write(() => this.#commit(changes), changes),
          sync: async () => this.hooks.sync(),
        },
        clock: {
          now: () => this.now,
          after: (ms, callback) => {
            const timer = { at: this.now + ms, callback };
            if (!isDead()) this.#timers.add(timer);
            return () => this.#timers.delete(timer);
          },
          setAlarm: async (time) => {
            this.writes += 1;
            if (!isDead()) this.alarmAt = time;
          },
        },
        currentBuild: async () => this.sandbox.info,
        openSandbox: ({ hash }) => this.#watched(this.#sandboxes.get(hash)),
        ingest: async (_address, pieces) => this.#ingest(pieces),
        heartbeat: async (session, until) => {
          this.writes += 1;
          this.heartbeats.push({ session, at: this.now, until });
        },
        answerPings: (pong) => {
          this.pong = pong;
        },
        register: async () => {},
        announce: async (_address, occupancy) => {
          this.writes += 1;
          this.occupancy = occupancy;
        },
        warn: (what, cause) => this.warnings.push(`${what}: ${cause}`),
        ...this.#services,
      },
      [...this.#sockets].flatMap(([player, open]) => (player.closedWith === undefined ? open : [])),
    );
  }

  #commit(changes): void {
    this.writes += 1;
    for (const [key, text] of changes) {
      if (text === undefined) this.storage.delete(key);
      else this.storage.set(key, text);
    }
  }

  /** Takes all of a batch or none, as the route does. */
  async #ingest(texts: string[]): Promise<void> {
    const pieces = texts.map((text) => ({ text, json: JSON.parse(text) }));
    const keyOf = ({ header }) => `${header.session}/${header.seq}`;
    for (const { text, json } of pieces) {
      await this.hooks.ingest(json.header);
      if (!isTrack(json) && (this.ingested.get(keyOf(parseSegment(json))) ?? text) !== text)
        throw new TickreelError("conflict", `${keyOf(json)} was rewritten`);
    }
    this.writes += 1;
    this.batches.push({ at: this.now, headers: pieces.map(({ json }) => json.header) });
    for (const { text, json } of pieces) {
      if (isTrack(json)) this.tracks.push(parseTrack(json));
      else this.ingested.set(keyOf(json), text);
    }
  }

  #watched(sandbox) {
    const watch = (simulation) =>
      Object.fromEntries(
        Object.entries(simulation).map(([method, call]) => [
          method,
          async (...args) => {
            if (method !== "close") await this.hooks.call(method);
            return call(...args);
          },
        ]),
      );
    return {
      ...sandbox,
      create: (seed) => sandbox.create(seed).then(watch),
      restore: (snapshot) => sandbox.restore(snapshot).then(watch),
      reopen() {},
    };
  }
}
