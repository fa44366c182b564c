import { setImmediate } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { loadOwnBuild } from "../../cli/sources/own-game.ts";
import { connect } from "../../client/index.ts";
import { publicDescription } from "../../room/abi/public-description.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { readTakes, rebuildTake } from "../../room/replay/takes.ts";
import { shippedPredictor } from "../../room/sandbox/build.ts";
import { RoomRig } from "./room.ts";

const sandboxes = new WeakMap();

function sandboxOf(build) {
  // A deadline costs a thread for each call.
  if (!sandboxes.has(build)) sandboxes.set(build, loadOwnBuild(build, Infinity).sandbox);
  return sandboxes.get(build);
}

/** One direction of a connection. It keeps its order, as TCP does. */
class Pipe {
  #queue = [];

  send(at: number, deliver: () => void): void {
    this.#queue.push({ at, deliver });
  }

  pump(now: number): void {
    while (this.#queue[0]?.at <= now) this.#queue.shift().deliver();
  }
}

/**
 * Real clients and the real `Room` on fake timers, with 150 ms ±15 ms between them. Each client draws 60 pictures
 * a second, and keeps them.
 */
export class Link {
  rig: RoomRig;
  build;
  lagMs = 150;
  jitterMs = 15;
  #builds = new Map();
  #peers = [];
  #alarmAt = Infinity;
  #seed = 1;

  constructor(build) {
    vi.useFakeTimers({
      toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"],
      now: 1_798_000_000_000,
    });
    vi.stubGlobal("fetch", async (url) => {
      const served = this.#builds.get(
        String(url.url ?? url)
          .split("/")
          .at(-2),
      );
      const description = publicDescription(served.info.description);
      const files = { description, view: null, assets: {}, predictor: shippedPredictor(served) };
      return new Response(stringifyExact(files), { headers: { "content-type": "application/json" } });
    });
    onTestFinished(() => {
      vi.useRealTimers();
      vi.unstubAllGlobals();
    });
    this.publish(build);
    const clock = {
      now: () => Date.now(),
      after(ms, callback) {
        const timer = setTimeout(callback, ms);
        return () => clearTimeout(timer);
      },
      setAlarm: async (time) => {
        this.#alarmAt = time;
      },
    };
    const currentBuild = async () => this.build.info;
    const openSandbox = ({ hash }) => ({ ...sandboxOf(this.#builds.get(hash)), reopen() {} });
    this.rig = new RoomRig(null, { services: { clock, currentBuild, openSandbox } });
  }

  publish(build): void {
    this.build = build;
    this.#builds.set(build.info.hash, build);
  }

  /** Seeded. */
  random(): number {
    this.#seed = (this.#seed * 48271) % 0x7fffffff;
    return this.#seed / 0x7fffffff;
  }

  async pass(ms: number): Promise<void> {
    for (let left = ms; left > 0; left--) {
      vi.advanceTimersByTime(1);
      const now = performance.now();
      if (this.#alarmAt <= Date.now()) {
        this.#alarmAt = Infinity;
        void this.rig.room.alarm();
      }
      for (const peer of this.#peers) {
        for (const pipe of peer.isStalled ? [] : peer.pipes) pipe.pump(now);
        if (!peer.room || peer.isHidden || now < peer.drawAt) continue;
        peer.drawAt = Math.max(peer.drawAt, now - 1) + 1000 / 60;
        peer.pictures.push({ ms: now, world: peer.room.world() });
        peer.onDraw(peer.world);
      }
      await setImmediate();
    }
  }

  /** Lets time pass until the promise settles. */
  async finish<T>(promise: Promise<T>): Promise<T> {
    let isSettled = false;
    Promise.allSettled([promise]).then(() => (isSettled = true));
    while (!isSettled) await this.pass(1);
    return promise;
  }

  control(control) {
    return this.finish(this.rig.room.control(control));
  }

  async join(settings = {}) {
    const peer = {
      room: undefined,
      pictures: [],
      /** Every message that it sent. */
      sent: [],
      pipes: [],
      isStalled: false,
      isHidden: false,
      drawAt: 0,
      onDraw(_world) {},
      /** Breaks the connection, and loses what is on its way. */
      cut() {},
      get world() {
        return this.pictures.at(-1).world;
      },
    };
    this.#peers.push(peer);
    const WebSocket = this.#socketsFor(peer);
    const address = { url: "http://localhost", game: "game", room: "room" };
    peer.room = await this.finish(connect({ ...address, WebSocket, ...settings }));
    return peer;
  }

  /** Everyone leaves. Gives the session's recording, and what can be rebuilt of each take; its corrections only with `explain`. */
  async end({ explain = true } = {}) {
    const { session } = this.rig.room.status();
    for (const peer of this.#peers) peer.isHidden = true;
    await this.finish(Promise.all(this.#peers.map(({ room }) => room.leave())));
    await this.pass(1500);
    const tracks = this.rig.tracks.filter(({ header }) => header.session === session);
    const stream = {
      ...this.rig.stream(session),
      async *tracks() {
        yield* tracks;
      },
    };
    const build = this.#builds.get(stream.header.build);
    const recording = { stream, sandbox: sandboxOf(build), explain };
    const takes = [];
    for (const take of await readTakes(stream)) {
      const steps = [];
      for await (const step of rebuildTake(take, recording)) steps.push(step);
      const pictures = steps.filter(({ type }) => type === "picture");
      const corrections = explain && pictures.flatMap((picture) => picture.corrections);
      takes.push({ ...take, pictures, corrections, hashes: steps.filter(({ type }) => type === "hash") });
    }
    return { ...recording, takes };
  }

  #socketsFor(peer) {
    const link = this;
    return class extends EventTarget {
      send;
      close;

      constructor(url) {
        super();
        const [up, down] = [new Pipe(), new Pipe()];
        const due = () => performance.now() + link.lagMs / 2 + (2 * link.random() - 1) * link.jitterMs;
        const emit = (type, fields) => this.dispatchEvent(Object.assign(new Event(type), fields));
        const closeDown = (code) => down.send(due(), () => emit("close", { code }));
        const socket = {
          accept() {},
          attach() {},
          send(sent) {
            const data = typeof sent === "string" ? sent : sent.slice().buffer;
            down.send(due(), () => emit("message", { data }));
          },
          close: closeDown,
        };
        const { room } = link.rig;
        const query = Object.fromEntries(new URL(url).searchParams);
        const arrival = { address: { game: "game", room: "room" }, visitor: {}, name: "", ...query };
        up.send(due(), () => room.connect(socket, { ...arrival, watch: "watch" in query }));
        this.send = (text) => {
          peer.sent.push(JSON.parse(text));
          up.send(due(), () => room.receive(socket, text));
        };
        this.close = (code) =>
          up.send(due(), () => {
            room.disconnect(socket, code);
            closeDown(code);
          });
        peer.pipes = [up, down];
        peer.cut = () => {
          peer.pipes = [];
          room.disconnect(socket, 1006);
          emit("close", { code: 1006 });
        };
      }
    };
  }
}
