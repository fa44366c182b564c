import type { Description } from "../../room/abi/description.ts";
import type { Failure } from "../../room/abi/entry.ts";
import { FIRST_PREDICTED_ID, type Predictor, type PredictorFactory } from "../../room/abi/predictor.ts";
import { messageOf } from "../../room/errors.ts";
import { type Clocks, isInterpolated, type Picture, STEPS_PER_MS } from "../../room/picture/picture.ts";
import { withIds } from "../../room/picture/spawn-keys.ts";
import type { SeenPart } from "../../room/recording/track.ts";
import type { Aim, News, Pending } from "./news.ts";
import type { RoomClock } from "./room-clock.ts";
import { Take } from "./take.ts";

/** More inputs than a room lets wait are not worth keeping. */
export const MAX_PENDING = 1000;

export interface ScreenOptions {
  description: Description;
  player: string;
  /** The caller gives it the news first. */
  roomClock: RoomClock;
  /** Without them, nothing is predicted. */
  predictors: PredictorFactory | undefined;
  /** Has `onProblem` told of hidden reads and random draws too. */
  explain?: boolean;
  onPart(session: string, part: SeenPart): void;
  /** Something that the game's maker should know about its prediction. */
  onProblem(message: string): void;
}

function describe({ system, message, file, line }: Failure): string {
  return `prediction stopped, since ${system} failed${file ? ` at ${file}:${line}` : ""}: ${message}`;
}

/** A live room as one place draws it: a page, a view's frame or a bot. Times are the caller's, in milliseconds. */
export class Screen {
  readonly #options: ScreenOptions;
  readonly #isInterpolated: boolean;
  #session = "";
  #take: { take: Take; isPredicted: boolean } | undefined;
  #pending: Pending[] = [];

  constructor(options: ScreenOptions) {
    this.#options = options;
    this.#isInterpolated = isInterpolated(options.description);
  }

  receive(news: News): void {
    if (news.type === "frame") {
      const { frame } = news;
      this.#pending = this.#pending.filter(({ seq }) => seq > (frame.ack ?? 0));
      if (frame.whole) this.#startTake();
      this.#take?.take.receive(frame);
      if (frame.whole) for (const pending of this.#pending) this.#take?.take.send(pending);
    } else if (news.type === "sent") {
      this.#pending = [...this.#pending.slice(-MAX_PENDING), news];
      this.#take?.take.send(news);
    } else if (news.type === "lost") this.#forgetAfter(news.seq);
    else if (news.type === "pace") {
      if (news.session !== this.#session) this.#forgetAfter(0);
      this.#session = news.session;
      this.#take?.take.flushSoon();
    }
  }

  /** The picture for an instant, once there has been a frame. One that was given before has no events again. */
  draw(nowMs: number): Picture | undefined {
    const take = this.#take?.take;
    const composed = take?.compose(Math.round(nowMs * STEPS_PER_MS), (time) => this.#clocksAt(time));
    if (!composed) return take?.picture && { ...take.picture, events: [] };
    for (const { message } of composed.notices) this.#options.onProblem(message);
    if (composed.failure) this.#options.onProblem(describe(composed.failure));
    return composed.picture;
  }

  /** What an input that is sent now should carry. */
  aim(nowMs: number): Aim {
    const { roomClock } = this.#options;
    return {
      tick: this.#take?.isPredicted ? roomClock.nextTick(nowMs) : undefined,
      seen: this.#take?.take.picture?.seen,
    };
  }

  /** An input as the room must get it: where it names a predicted spawn by its key, it gets the room's id. */
  address<T>(input: T): T {
    const keys = this.#take?.take.picture?.keys ?? [];
    const ids = new Map(keys.filter(([id]) => id < FIRST_PREDICTED_ID).map(([id, key]) => [key, id]));
    // Only numbers are replaced, and by numbers.
    return ids.size > 0 ? (withIds(input, ids) as T) : input;
  }

  /** Hands over the track so far. */
  flush(): void {
    this.#take?.take.flush();
  }

  #clocksAt(time: number): Clocks {
    const { roomClock } = this.#options;
    const past = this.#isInterpolated ? roomClock.past(time) : 0;
    return { time, past, present: this.#take?.isPredicted ? roomClock.present(time) : 0 };
  }

  #forgetAfter(seq: number): void {
    for (const lost of this.#pending) if (lost.seq > seq) this.#take?.take.noteLost(lost.seq, lost.input);
    this.#pending = this.#pending.filter((pending) => pending.seq <= seq);
  }

  #startTake(): void {
    const { description, player, onPart } = this.#options;
    const [session, predictor] = [this.#session, this.#newPredictor()];
    this.flush();
    const take = new Take({ description, player, predictor }, (part) => onPart(session, part));
    this.#take = { take, isPredicted: predictor !== undefined };
  }

  #newPredictor(): Predictor | undefined {
    const { predictors, player, explain, onProblem } = this.#options;
    try {
      return predictors?.({ player, explain });
    } catch (error) {
      onProblem(`prediction is off, since the predictor did not load: ${messageOf(error)}`);
      return undefined;
    }
  }
}
