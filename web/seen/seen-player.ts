import { signal } from "@preact/signals";
import type { ToView } from "../../client/mount/messages.ts";
import type { SeenMoment, SeenPictures, Still } from "../../room/replay/seen-pictures.ts";

/** Shows a player's pictures to a view. Of the moments asked for while it is busy, it shows only the last. */
export class SeenPlayer {
  /** The moment on show, with its picture if it has one. */
  readonly shown = signal<{ moment: SeenMoment; still?: Still; error?: unknown }>();
  readonly #pictures: SeenPictures;
  #wanted: { moment: SeenMoment; isPlaying: boolean } | undefined;
  #work: Promise<void> = Promise.resolve();
  #post: ((message: ToView) => void) | undefined;

  constructor(pictures: SeenPictures) {
    this.#pictures = pictures;
  }

  /** Keeps a view supplied, until the result is called. */
  readonly feed = (post: (message: ToView) => void): (() => void) => {
    const picture = this.shown.peek()?.still?.picture;
    if (picture) post({ type: "picture", picture });
    this.#post = post;
    return () => {
      this.#post = undefined;
    };
  };

  /** While the replay plays, the view also gets the events of the pictures that it passes over. */
  show(moment: SeenMoment, isPlaying: boolean): void {
    const wanted = { moment, isPlaying };
    this.#wanted = wanted;
    const isWanted = (): boolean => this.#wanted === wanted;
    this.#work = this.#work.then(async () => {
      try {
        const still = isWanted() ? await this.#pictures.find(moment, isWanted) : undefined;
        if (isWanted()) this.#present(moment, still, isPlaying);
      } catch (error) {
        this.shown.value = { moment, error };
      }
    });
  }

  close(): void {
    this.#wanted = undefined;
    this.#work = this.#work.then(() => this.#pictures.close());
  }

  #present(moment: SeenMoment, still: Still | undefined, isPlaying: boolean): void {
    const last = this.shown.peek()?.still;
    if (still && still !== last) {
      const events = this.#pictures.eventsBetween(isPlaying ? last : undefined, still);
      this.#post?.({ type: "picture", picture: { ...still.picture, events } });
    }
    this.shown.value = { moment, still };
  }
}
