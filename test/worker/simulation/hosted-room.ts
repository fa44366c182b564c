import { Room } from "../../../durable-objects/room/room.ts";
import { roomServices } from "../../../worker/rooms/services.ts";
import { sleep } from "../../../worker/sleep.ts";

/** The real room, on storage that fails and on a host that restarts. */
export class HostedRoom {
  #cloud;
  #dice;
  #address;
  #onStored;
  #stored = new Map();
  /** Storage as it was before each write that is not yet confirmed. A restart may go back to any. */
  #unconfirmed = [];
  #alarm;
  #instance;

  constructor(cloud, dice, room: string, onStored) {
    this.#cloud = cloud;
    this.#dice = dice;
    this.#address = { game: "tally", room };
    this.#onStored = onStored;
  }

  /** Whether nothing is left in its storage. */
  get isForgotten() {
    return this.#stored.size === 0;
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

  /** Gives `send` and `close`, which do nothing once the instance is gone, and the seat's resume token. */
  async connect(resume?: string) {
    const { env } = this.#cloud;
    const seat = { resume: undefined };
    const socket = {
      send: (text) => Object.assign(seat, { resume: JSON.parse(text).resume ?? seat.resume }),
      close() {},
    };
    await this.use((room) => room.connect(socket, { address: this.#address, name: "", resume }));
    const act = (action) => env === this.#cloud.env && this.use(action).catch(() => {});
    return {
      resume: seat.resume,
      send: (message) => act((room) => room.receive(socket, JSON.stringify(message))),
      close: (code) => act((room) => room.disconnect(socket, code)),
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
      register: () => sleep(1),
      announce: () => sleep(1),
      warn: (what, cause) => cloud.printed.push(`${what}: ${cause}`),
    };
  }
}
