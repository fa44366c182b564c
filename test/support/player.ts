import WebSocket from "ws";
import { FrameDecoder } from "../../client/frame-decoder.ts";
import { parseExact, stringifyExact, toPlainJson } from "../../room/exact-json.ts";

const PATIENCE_MS = 20_000;

/** A client of a room, whatever carries its messages. It applies frames as docs/rooms.md says. */
export class Player {
  messages = [];
  /** By id; globals are 0. */
  entities = new Map();
  /** Of the latest frame. */
  tick = -1;
  closedWith: number | undefined;
  /** Called after each frame is applied. */
  onFrame = (_frame) => {};

  #wire;
  #frames = new FrameDecoder();
  #listeners = new Set<() => void>();

  constructor(wire: { send(data: string | Uint8Array): void; close(code?: number): void }) {
    this.#wire = wire;
  }

  get welcome() {
    return this.all("welcome")[0];
  }

  get id(): string {
    return this.welcome.player;
  }

  get status() {
    return this.messages.findLast(({ type }) => type === "status");
  }

  /** The first entity that this player owns. */
  get own() {
    return [...this.entities.values()].find(({ owner }) => owner === this.id);
  }

  all(type: string) {
    return this.messages.filter((message) => message.type === type);
  }

  send(message): void {
    const isRaw = typeof message === "string" || message instanceof Uint8Array;
    this.#wire.send(isRaw ? message : JSON.stringify(toPlainJson(message)));
  }

  input(input): void {
    this.send({ type: "input", input });
  }

  /** Code 1000 leaves. Any other, or none, drops. */
  close(code?: number): void {
    this.#wire.close(code);
  }

  /** Resolves with what `check` gives, once a message or the close makes that truthy. */
  until<T>(check: (player: this) => T): Promise<NonNullable<T>> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#listeners.delete(listener);
        reject(new Error(`never ${check}; last message: ${stringifyExact(this.messages.at(-1))}`));
      }, PATIENCE_MS);
      const listener = () => {
        const found = check(this);
        if (!found) return;
        clearTimeout(timer);
        this.#listeners.delete(listener);
        resolve(found);
      };
      this.#listeners.add(listener);
      listener();
    });
  }

  receive(data: string | Uint8Array): void {
    const message = typeof data === "string" ? parseExact(data) : this.#frames.decode(data);
    this.messages.push(message);
    if (message.type === "state") this.#apply(message);
    for (const listener of this.#listeners) listener();
  }

  closed(code: number): void {
    this.closedWith ??= code;
    for (const listener of this.#listeners) listener();
  }

  #apply(frame): void {
    if (frame.whole) this.entities.clear();
    for (const id of frame.gone ?? []) this.entities.delete(id);
    for (const patch of frame.set ?? []) {
      this.entities.set(patch.id, patch.def ? patch : { ...this.entities.get(patch.id), ...patch });
    }
    this.tick = frame.tick;
    this.onFrame(frame);
  }
}

/** Opens a real socket, and resolves at the room's first message: a welcome, or an error. */
export async function connectPlayer(url: string, game: string, room: string, query = {}) {
  const path = `/games/${game}/rooms/${room}/socket?${new URLSearchParams(query)}`;
  const socket = new WebSocket(new URL(path, url.replace(/^http/, "ws")));
  const player = Object.assign(new Player(socket), { socket });
  socket.on("message", (data, isBinary) => player.receive(isBinary ? data : String(data)));
  socket.on("close", (code) => player.closed(code));
  await new Promise((resolve, reject) => socket.once("message", resolve).on("error", reject));
  return player;
}
