import { z } from "zod";
import { DEFAULT_LINK_LIFETIME, lifetimeSchema } from "../../room/protocol/link.ts";
import { session } from "./arguments.ts";
import { provided, type Tool } from "./tool.ts";

const input = z.strictObject({
  session,
  tick: z.int().min(0).optional().describe("The viewer opens paused here"),
  expires: lifetimeSchema
    .optional()
    .describe(`How long it works, such as "12h" or "7d". The default is "${DEFAULT_LINK_LIFETIME}"`),
});

export const LINK_TOOL: Tool<typeof input> = {
  name: "link",
  title: "Make a link to a session",
  description:
    "Makes a link to the replay viewer that works without the owner's token, until it expires. Its holder sees the game's compiled code and all hidden state, so give it only to the user, with what `reveals` says.",
  input,
  needs: "link",
  run: ({ session, ...options }, archive) => provided(archive.link)(session, options),
};
