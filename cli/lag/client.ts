import type { News } from "../../client/netcode/news.ts";
import { RoomClock } from "../../client/netcode/room-clock.ts";
import { Screen } from "../../client/netcode/screen.ts";
import type { InputCue } from "../../room/abi/cue.ts";
import type { Frame } from "../../room/abi/frame.ts";
import { publicDescription } from "../../room/abi/public-description.ts";
import { DelayLine, type Lag } from "../../room/protocol/lag.ts";
import { PING_SECONDS } from "../../room/protocol/socket-constants.ts";
import type { SeenPart } from "../../room/recording/track.ts";
import type { OwnGame } from "../sources/own-game.ts";

const PICTURE_MS = 1000 / 60;

export interface LaggedClientOptions {
  game: OwnGame;
  player: string;
  /** All that the room will play for this player, in order, with `seq` counting from 1. */
  inputs: InputCue[];
  lag: Lag;
  random(): number;
}

/**
 * One player's screen at the far end of a simulated network, on the room's own clock. It sends each of the player's
 * recorded inputs at the moment when a client would have had to, for the room to play it at its tick.
 */
export class LaggedClient {
  /** The track of what it saw. */
  readonly parts: SeenPart[] = [];
  readonly #inputs: InputCue[];
  readonly #roomClock = new RoomClock();
  readonly #screen: Screen;
  readonly #up: DelayLine;
  readonly #down: DelayLine;
  readonly #tickMs: number;
  readonly #inFlight: { atMs: number; news: News }[] = [];
  #sent = 0;
  #played = 0;
  #pictureAtMs: number;
  #pingAtMs: number;

  constructor(
    { game: { build, predictors }, player, inputs, lag, random }: LaggedClientOptions,
    tick: number,
  ) {
    const description = publicDescription(build.info.description);
    this.#inputs = inputs;
    this.#up = new DelayLine(lag, random);
    this.#down = new DelayLine(lag, random);
    this.#tickMs = 1000 / description.tickRate;
    this.#pictureAtMs = this.#pingAtMs = tick * this.#tickMs;
    this.#screen = new Screen({
      ...{ description, player, predictors, roomClock: this.#roomClock },
      onPart: (_session, part) => this.parts.push(part),
      // Problems are reported later, when its track is rebuilt.
      onProblem() {},
    });
    const pace: News = { type: "pace", session: "", ticksPerSecond: description.tickRate, rttMs: lag.lag };
    this.#hear(pace, this.#pictureAtMs);
  }

  /** The `ack` of the frame of a tick. Ask in tick order. */
  ackAt(tick: number): number | undefined {
    while ((this.#inputs[this.#played]?.tick ?? Infinity) <= tick) this.#played += 1;
    return this.#inputs[this.#played - 1]?.seq;
  }

  /** Draws up to the moment when the room sends this frame. */
  send(frame: Frame): void {
    const nowMs = frame.tick * this.#tickMs;
    for (; this.#pictureAtMs < nowMs; this.#pictureAtMs += PICTURE_MS) this.#draw(this.#pictureAtMs);
    this.#inFlight.push({ atMs: this.#down.arrivalOf(nowMs), news: { type: "frame", frame } });
    if (nowMs < this.#pingAtMs) return;
    // As if a ping had just arrived.
    const atMs = this.#down.arrivalOf(nowMs);
    const rttMs = atMs - nowMs + this.#up.arrivalOf(nowMs) - nowMs;
    this.#inFlight.push({ atMs, news: { type: "pong", tick: frame.tick, rttMs } });
    this.#pingAtMs = nowMs + PING_SECONDS * 1000;
  }

  /** Ends the track. */
  close(): void {
    this.#screen.flush();
  }

  #draw(nowMs: number): void {
    for (let next = this.#inFlight[0]; next && next.atMs <= nowMs; next = this.#inFlight[0]) {
      this.#inFlight.shift();
      this.#hear(next.news, next.atMs);
      if (next.news.type === "frame") this.#sent = Math.max(this.#sent, next.news.frame.ack ?? 0);
    }
    const { tick: reach = 0 } = this.#screen.aim(nowMs);
    for (let cue = this.#inputs[this.#sent]; cue && cue.tick <= reach; cue = this.#inputs[this.#sent])
      this.#hear({ type: "sent", seq: ++this.#sent, tick: cue.tick, input: cue.input }, nowMs);
    this.#screen.draw(nowMs);
  }

  #hear(news: News, nowMs: number): void {
    this.#roomClock.receive(news, nowMs);
    this.#screen.receive(news);
  }
}
