import type { FromView, ToView, ViewStart } from "../../client/mount/messages.ts";
import type { Aim } from "../../client/netcode/news.ts";
import { ReplayScreen } from "../../client/netcode/replay-screen.ts";
import { RoomClock } from "../../client/netcode/room-clock.ts";
import { Screen } from "../../client/netcode/screen.ts";
import { predictorsOf } from "../../room/picture/load-predictor.ts";
import type { Picture } from "../../room/picture/picture.ts";

/** The pictures of a view's frame, live or of a replay. The predictor runs here, out of reach of the page's token. */
export class Pictures {
  /** Of the newest frame. */
  tick = 0;
  readonly #roomClock = new RoomClock();
  readonly #live: Screen;
  readonly #replay: ReplayScreen;
  /** One that came ready made, with the events that are yet to be drawn. */
  #given: Picture | undefined;
  #hasDrawn = false;

  constructor(
    { description, me, playing, predictor, explain }: ViewStart,
    post: (message: FromView) => void,
  ) {
    this.#replay = new ReplayScreen(description);
    this.#live = new Screen({
      description,
      player: me,
      roomClock: this.#roomClock,
      predictors: playing && predictor ? predictorsOf(predictor) : undefined,
      explain,
      onPart: (session, part) => post({ type: "seen", session, part }),
      onProblem: (message) => post({ type: "problem", tick: this.tick, message }),
    });
  }

  receive(message: Exclude<ToView, { type: "key" | "status" }>): void {
    if ("frame" in message) this.tick = message.frame.tick;
    if (message.type === "glide") this.#replay.show(message.frame, performance.now(), message.glideMs);
    else if (message.type === "picture") {
      const { picture } = message;
      this.#given = { ...picture, events: [...(this.#given?.events ?? []), ...picture.events] };
    }
    // While the view loads, a pong has waited for an unknown time.
    else if (message.type !== "pong" || this.#hasDrawn) {
      this.#roomClock.receive(message, performance.now());
      this.#live.receive(message);
    }
  }

  at(nowMs: number): Picture | undefined {
    this.#hasDrawn = true;
    const given = this.#given;
    this.#given &&= { ...this.#given, events: [] };
    return given ?? this.#live.draw(nowMs) ?? this.#replay.draw(nowMs);
  }

  /** An input of the view's, as the page is to send it. */
  aim(input: unknown): { input: unknown; aim: Aim } {
    return { input: this.#live.address(input), aim: this.#live.aim(performance.now()) };
  }
}
