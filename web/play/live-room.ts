import { signal } from "@preact/signals";
import type { FromView } from "../../client/mount/messages.ts";
import { glideMs, Scene } from "../../client/scene.ts";
import type { Frame } from "../../room/abi/frame.ts";
import { type BuildView, buildViewSchema } from "../../room/protocol/game.ts";
import type { Autoplay, Control } from "../../room/protocol/socket.ts";
import { ask, gamePath, request } from "../platform.ts";
import { attempt, toast } from "../ui/toast.tsx";
import { PerfTrack } from "./perf-track.ts";
import { Seat } from "./seat.ts";

const RETRY_MS = 2000;

interface Picture {
  /** Of the build that is running. */
  files?: BuildView;
  error?: unknown;
}

/** A room as one player's page has it: the seat, the world, and the view of the build that is running. */
export class LiveRoom {
  readonly state = signal<Picture>({});
  readonly scene = new Scene();
  readonly seat: Seat;
  readonly path: string;
  readonly #perf: PerfTrack;
  #build: string | undefined;
  /** The room has been told, but still says that autoplay is on. */
  #takingOver = false;

  constructor(
    readonly game: string,
    readonly room: string,
    name: string,
  ) {
    this.path = gamePath(game, `/rooms/${encodeURIComponent(room)}`);
    this.seat = new Seat({
      path: this.path,
      name,
      onFrame: (frame) => this.#show(frame),
      onRefusal: (message) => toast(message, "warn"),
    });
    this.#perf = new PerfTrack(this.seat);
    this.seat.state.subscribe(() => {
      if (!this.#autoplay?.on) this.#takingOver = false;
      const build = this.seat.state.value.status?.build;
      if (build && build !== this.#build) void this.#loadView(build);
    });
  }

  /** Acts on what the view says. */
  hear(message: FromView): void {
    const autoplay = this.#autoplay;
    if (message.type === "touch" && (autoplay?.on || autoplay?.armed)) {
      this.#takingOver = this.seat.send({ type: "takeover" });
    }
    // Some views send inputs by themselves, such as an aim every frame. Those must not end autoplay.
    if (message.type === "input" && (!autoplay?.on || this.#takingOver)) this.seat.send(message);
    // A timing may still be on its way when the room restarts.
    if (message.type === "timing" && message.tick <= this.scene.mirror.tick) this.#perf.add(message);
  }

  steer(control: Control): Promise<void> {
    return attempt(() => request(`${this.path}/control`, { method: "POST", body: control }));
  }

  leave(): void {
    this.#perf.flush();
    this.seat.leave();
  }

  get #autoplay(): Autoplay | undefined {
    const { status, player = "" } = this.seat.state.value;
    return status?.autoplay[player];
  }

  #update(change: Partial<Picture>): void {
    this.state.value = { ...this.state.peek(), ...change };
  }

  #show(frame: Frame): void {
    const { speed = 1, paused = false } = this.seat.state.value.status ?? {};
    const tickRate = this.state.value.files?.description.tickRate;
    const ticks = frame.tick - this.scene.mirror.tick;
    this.scene.show(frame, tickRate && !paused ? glideMs(ticks, tickRate * speed) : 0);
  }

  async #loadView(build: string): Promise<void> {
    if (build !== this.#build) this.scene.withdraw();
    this.#build = build;
    // The old view may not understand the new build's world.
    this.#update({ files: undefined });
    try {
      const files = await ask(buildViewSchema, `/builds/${build}/view`);
      if (build === this.#build) this.#update({ files, error: undefined });
    } catch (error) {
      if (build === this.#build) this.#update({ error });
      setTimeout(() => build === this.#build && this.#loadView(build), RETRY_MS);
    }
  }
}
