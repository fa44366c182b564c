import type { AnyGame } from "../../room/engine/game.ts";
import type { Aim } from "../netcode/news.ts";
import type { Room } from "../room.ts";
import { session } from "../storage.ts";
import type { FromView, Key, ViewFiles } from "./messages.ts";
import { openViewFrame, type ViewFrame } from "./view-frame.ts";

/** The options of `mountView`. */
export interface MountOptions {
  /** Called at a view's first picture. A view that `drawsEnding` needs no notice from the page when the game ends. */
  onDrawn?(view: { drawsEnding: boolean }): void;
  /** Called when the view throws. The game's maker is told too. */
  onError?(message: string): void;
  /** Called when the view is taken down, to make way for another build's or for a new seat. */
  onReset?(): void;
  /** @internal Called when a file is dragged over the view. */
  onDrag?(): void;
}

/** A view on a page. */
export interface MountedView {
  /** Gives the view the keyboard. */
  focus(): void;
  /** @internal Passes on a key that the page got. */
  press(key: Key): void;
  /** Takes the view off the page. The room stays connected. */
  unmount(): void;
}

/** Passes a view's inputs to the room, except those that would end autoplay with no key or touch behind them. */
class ViewInputs {
  readonly #room: Room;
  /** The room has been told, but still says that autoplay is on. */
  #isTakingOver = false;

  constructor(room: Room) {
    this.#room = room;
  }

  onStatus(): void {
    if (!this.#room.status.autoplay[this.#room.me]?.on) this.#isTakingOver = false;
  }

  onTouch(): void {
    const autoplay = this.#room.status.autoplay[this.#room.me];
    if (autoplay?.on || autoplay?.armed) this.#isTakingOver = this.#room.takeOver();
  }

  onInput(sent: unknown, held: boolean, aim: Aim): void {
    const autoplay = this.#room.status.autoplay[this.#room.me];
    // The room checks the input, and says what is wrong with it.
    const input = Object(sent);
    // Some views send inputs by themselves, such as an aim every frame, or a direction as they start.
    const isBlocked = !this.#isTakingOver && (autoplay?.on || (held && autoplay?.armed));
    if (!isBlocked) this.#room.sendAimed(input, { held }, aim);
    else if (held) this.#room.rememberHeld(input);
  }
}

/** Whether nothing else has the keyboard: no control of this page, and no page that embeds it. */
function mayTakeFocus(): boolean {
  return document.activeElement === document.body && (window === top || document.hasFocus());
}

/**
 * Shows the running build's view, filling `element`, and follows the room to each new build. The view runs in a
 * sandboxed frame, so its styles and its code cannot reach the page.
 */
export function mountView<G extends AnyGame>(
  typedRoom: Room<G>,
  element: HTMLElement,
  options: MountOptions = {},
): MountedView {
  // The view is the build's own, so what it sends is that game's.
  const room = typedRoom as unknown as Room;
  const inputs = new ViewInputs(room);
  let shown: { frame: ViewFrame; files: ViewFiles; me: string } | undefined;

  // The keys that are down outlive the view and the page, since the game keeps the direction that they gave.
  const keysKey = (): string => `tickreel:keys:${room.name}/${room.me}`;

  const onMessage = (message: FromView): void => {
    if (message.type === "touch") inputs.onTouch();
    else if (message.type === "input") inputs.onInput(message.input, message.held, message.aim);
    else if (message.type === "seen") room.addSeen(message.session, message.part);
    else if (message.type === "problem") room.reportProblem(message.message, message.tick);
    else if (message.type === "held")
      session.set(keysKey(), message.keys[0] ? JSON.stringify(message.keys) : null);
    else if (message.type === "rematch") room.rematch();
    else if (message.type === "timing") room.measure(message);
    else if (message.type === "drag") options.onDrag?.();
    else if (message.type === "error") {
      room.reportViewError(message, message.tick);
      options.onError?.(message.message);
    } else if (message.type === "drawn") {
      room.feed.measureClock();
      if (mayTakeFocus()) shown?.frame.focus();
      options.onDrawn?.({ drawsEnding: message.drawsEnding });
    }
  };

  const sync = (): void => {
    const { files, me, watching, feed, status } = room;
    // The old view may not understand the new build's world.
    if (shown && (shown.files !== files || shown.me !== me)) {
      shown.frame.close();
      shown = undefined;
      options.onReset?.();
    }
    if (files && !shown) {
      const stuckKeys: Key[] = JSON.parse(session.get(keysKey()) ?? "[]");
      shown = {
        frame: openViewFrame(
          element,
          { ...files, me, playing: !watching, explain: room.isLocal, stuckKeys },
          (post) => feed.subscribe(post),
          onMessage,
        ),
        files,
        me,
      };
    }
    shown?.frame.setStatus({ ended: status.ended, asleep: status.asleep === true });
  };

  const stops = [room.on("status", () => inputs.onStatus()), room.on("status", sync), room.on("build", sync)];
  room.views.add(inputs);
  sync();
  return {
    focus: () => shown?.frame.focus(),
    press(key) {
      if (key.type === "keydown") inputs.onTouch();
      shown?.frame.press(key);
    },
    unmount() {
      room.views.delete(inputs);
      for (const stop of stops) stop();
      shown?.frame.close();
      shown = undefined;
    },
  };
}
