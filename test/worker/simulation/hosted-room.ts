import { Room } from "../../../durable-objects/room/room.ts";
import { roomServices } from "../../../worker/rooms/services.ts";
import { sleep } from "../../../worker/sleep.ts";

const VISITOR = { address: "here", capped: false };

/** The real room, on storage that fails and on a host that restarts. */
export class HostedRoom {
  /** The longest that any socket has waited for its next frame. */
  longestStallMs = 0;
  #cloud;
  #dice;
  #address;
  #onStored;
  #stored = new Map();
  /** Storage as it was before each write that is not yet confirmed. A restart may go back to any. */
  #unconfirmed = [];
  #alarm;
  #instance;

  constructor(cloud, dice, room: string, onStored = (_piece, send) => send()) {
    this.#cloud = cloud;
    this.#dice = dice;
    this.#address = { game: "tally", room };
    this.#onStored = onStored;
    const stub = ["flush", "log"].map((name) => [name, (id) => this.use((live) => live[name](id))]);
    cloud.rooms.set(`tally/${room}`, Object.fromEntries(stub));
  }

  /** Whether nothing is left in its storage. */
  get isForgotten() {
    return this.#stored.size === 0;
  }

  /** The rows of its outbox. */
  get outboxRows() {
    return [...this.#stored.keys()].filter((key) => key.startsWith("outbox/")).length;
  }

  /** Runs work in the room's current instance, which starts from storage after a restart. */
  use(work) {
    return this.#cloud.invoke((env) => {
      if (this.#instance?.env !== env) {
        this.#stored = this.#dice.pick([this.#stored, ...this.#unconfirmed.splice(0)]);
        this.#instance = { env, room: new Room(this.#host(env)) };
      }
      return work(this.#instance.room);
    }, null);
  }

  /**
   * Gives `send` and `close`, which do nothing once the instance is gone, the seat's resume token, and `seat`,
   * which follows what the socket is told.
   */
  async connect(resume?: string, player?: string) {
    const { env } = this.#cloud;
    const seat = { resume: undefined, status: undefined, tick: 0, frameAt: undefined };
    const noteStall = () => {
      this.longestStallMs = Math.max(this.longestStallMs, Date.now() - (seat.frameAt ?? Date.now()));
    };
    const socket = {
      send: (text) => {
        const message = JSON.parse(text);
        if (message.type === "welcome") seat.resume = message.resume;
        if (message.type === "status") seat.status = message;
        if (message.type !== "state") return;
        noteStall();
        Object.assign(seat, { tick: message.tick, frameAt: Date.now() });
      },
      close() {},
      accept() {},
      attach() {},
    };
    await this.use((room) =>
      room.connect(socket, { address: this.#address, name: "", resume, player, visitor: VISITOR }),
    );
    const act = (action) => env === this.#cloud.env && this.use(action).catch(() => {});
    return {
      resume: seat.resume,
      seat,
      send: (message) => act((room) => room.receive(socket, JSON.stringify(message))),
      close: (code) =>
        act((room) => {
          if (!seat.status?.ended) noteStall();
          room.disconnect(socket, code);
        }),
    };
  }

  #setAlarm(time: number) {
    clearTimeout(this.#alarm);
    const ring = () => this.use((room) => room.alarm()).catch(() => this.#setAlarm(Date.now() + 2000));
    this.#alarm = setTimeout(ring, time - Date.now());
  }

  #write(changes) {
    this.#unconfirmed = [...this.#unconfirmed.slice(-2), new Map(this.#stored)];
    for (const [key, text] of changes) {
      if (text === undefined) this.#stored.delete(key);
      else this.#stored.set(key, text);
    }
  }

  #host(env) {
    const cloud = this.#cloud;
    const services = roomServices(env);
    // An object's storage takes no write from an instance that has been replaced.
    const onStorage = (perform) => cloud.call("storage", () => (env === cloud.env ? perform() : undefined));
    return {
      ...services,
      ingest: (address, texts) => {
        // Each piece is noted around the one request that carries them all.
        let sending: Promise<void> | undefined;
        const send = () => (sending ??= services.ingest(address, texts));
        return Promise.all(texts.map((text) => this.#onStored(JSON.parse(text), send)));
      },
      storage: {
        get: (key) => this.#stored.get(key),
        keys: (prefix) => [...this.#stored.keys()].filter((key) => key.startsWith(prefix)).sort(),
        write: (changes) => onStorage(() => this.#write(changes)),
        sync: () => onStorage(() => this.#unconfirmed.splice(0)),
      },
      clock: {
        now: () => Date.now(),
        after(ms, callback) {
          const timer = setTimeout(() => env === cloud.env && callback(), ms);
          return () => clearTimeout(timer);
        },
        // It shares the storage's transaction, so a write that follows it cannot land without it.
        setAlarm: async (time) => void (env === cloud.env && this.#setAlarm(time)),
      },
      answerPings() {},
      register: () => sleep(1),
      announce: () => sleep(1),
      warn: (what, cause) => console.warn(`${what}: ${cause}`),
    };
  }
}
