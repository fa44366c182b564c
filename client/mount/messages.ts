import { z } from "zod";
import type { Description } from "../../room/abi/description.ts";
import { tickSchema } from "../../room/abi/entry.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { Build } from "../../room/sandbox/build.ts";

/* What a page and a view's frame say to each other. The frame runs the game's code, so the page checks all it hears. */

/** The part of a build that players may have. */
export type ViewFiles = Pick<Build, "view" | "assets"> & { description: Description };

/** The one message that is posted to the frame's window. It brings the port that carries the rest. */
export interface Start extends ViewFiles {
  me: string;
  /** False in a replay, where nothing can be sent. */
  playing: boolean;
}

const keySchema = z.object({
  type: z.enum(["keydown", "keyup"]),
  key: z.string(),
  code: z.string(),
  keyCode: z.number(),
  repeat: z.boolean(),
  shiftKey: z.boolean(),
});

/** A key that was pressed on one side of the frame and is meant for the other. */
export type Key = z.infer<typeof keySchema>;

export type ToView = { type: "frame"; frame: Frame; glideMs: number } | { type: "key"; key: Key };

export const fromViewSchema = z.discriminatedUnion("type", [
  // The first picture; any key or touch; a file dragged over the frame.
  z.object({ type: z.literal(["drawn", "touch", "drag"]) }),
  z.object({ type: z.literal("input"), input: z.unknown() }),
  z.object({ type: z.literal("key"), key: keySchema }),
  z.object({ type: z.literal("timing"), tick: tickSchema, frameMs: z.number(), drawMs: z.number() }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

export type FromView = z.infer<typeof fromViewSchema>;
export type Timing = Omit<Extract<FromView, { type: "timing" }>, "type">;
