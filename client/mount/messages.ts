import * as z from "zod/mini";
import type { Description } from "../../room/abi/description.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { Picture } from "../../room/picture/picture.ts";
import type { BuildView } from "../../room/protocol/game.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { News } from "../netcode/news.ts";
import type { DrawFrame } from "../view/view.ts";

/* The messages between a page and a view's frame. The frame runs the game's code, so the page checks what it sends. */

const MAX_HELD_KEYS = 32;

/** The part of a build that players may have. */
export type ViewFiles = Pick<Build, "view" | "assets"> & { description: Description } & Pick<
    BuildView,
    "predictor"
  >;

/** The one message that is posted to the frame's window. It brings the port that carries the rest. */
export interface ViewStart extends ViewFiles {
  me: string;
  /** False in a replay and for a spectator, where nothing can be sent. */
  playing: boolean;
  /** The predictor is to report what it lacks, such as a hidden field. */
  explain?: boolean;
  /** The keys that were down when this seat's last view went away, such as in a reload of the page. */
  stuckKeys?: Key[];
}

/** A key that was pressed on one side of the frame and is meant for the other. */
export interface Key extends Pick<KeyboardEvent, "key" | "code" | "keyCode" | "repeat" | "shiftKey"> {
  type: "keydown" | "keyup";
}

/** The part of a room's status that a view is told. */
export type ViewStatus = Omit<DrawFrame, "events">;

export type ToView =
  // A replay's frames come so, and a live room's as news.
  | { type: "glide"; frame: Frame; glideMs: number }
  | News
  // What a player saw is drawn as it is.
  | { type: "picture"; picture: Picture }
  | { type: "key"; key: Key }
  | { type: "status"; status: ViewStatus };

/** A function, so that a bundler can drop it and zod from a page that mounts no view. */
export const fromViewSchema = () => {
  const tick = z.int().check(z.nonnegative());
  const key = z.object({
    type: z.enum(["keydown", "keyup"]),
    key: z.string(),
    code: z.string(),
    keyCode: z.number(),
    repeat: z.boolean(),
    shiftKey: z.boolean(),
  });
  const seen = z.object({ from: tick, to: tick, blend: z.number() });
  const aim = z.object({ tick: z.optional(tick), seen: z.optional(seen) });
  return z.discriminatedUnion("type", [
    // The first picture.
    z.object({ type: z.literal("drawn"), drawsEnding: z.boolean() }),
    // Any key or touch; a file dragged over the frame; the view's call of `rematch`.
    z.object({ type: z.literal(["touch", "drag", "rematch"]) }),
    z.object({ type: z.literal("input"), input: z.unknown(), held: z.boolean(), aim }),
    z.object({
      type: z.literal("seen"),
      session: z.string(),
      part: z.object({ version: z.int(), take: z.int(), at: z.int(), text: z.string() }),
    }),
    // Something is wrong with the game's prediction. The view goes on.
    z.object({ type: z.literal("problem"), tick, message: z.string() }),
    z.object({ type: z.literal("key"), key }),
    // All the keys that are down, whenever that changes.
    z.object({ type: z.literal("held"), keys: z.array(key).check(z.maxLength(MAX_HELD_KEYS)) }),
    z.object({ type: z.literal("timing"), tick, frameMs: z.number(), drawMs: z.number() }),
    z.object({ type: z.literal("error"), tick, message: z.string(), stack: z.string() }),
  ]);
};

export type FromView = z.infer<ReturnType<typeof fromViewSchema>>;
