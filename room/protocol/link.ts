import { z } from "zod";
import { MAX_TICK } from "../abi/entry.ts";
import { numeric, readDuration } from "./query.ts";

export const DEFAULT_LINK_LIFETIME = "1d";
const MAX_LIFETIME_MS = readDuration("365d");

/** How long a link works, such as `12h` or `7d`. */
export const lifetimeSchema = z
  .string()
  .refine(
    (text) => readDuration(text) >= 1000 && readDuration(text) <= MAX_LIFETIME_MS,
    "expected a time from 1s to 365d, such as 30m, 12h or 7d",
  );

/** What `POST /sessions/:id/link` takes. */
export const linkOptionsSchema = z.strictObject({
  tick: numeric(z.int().min(0).max(MAX_TICK)).optional(),
  expires: lifetimeSchema.optional(),
});

export type LinkOptions = z.infer<typeof linkOptionsSchema>;

/** What `POST /sessions/:id/link` answers. */
export const linkSchema = z.object({
  /** The state table. Its `?link=` opens the session's other routes too. */
  url: z.string(),
  replayUrl: z.string(),
  /** In milliseconds since 1970. */
  expiresAt: z.number(),
  /** What its holder can see, in words. */
  reveals: z.string(),
});

export type Link = z.infer<typeof linkSchema>;

/** A link as the command and the tool give it, where `url` opens the viewer. */
export type SharedLink = Omit<Link, "replayUrl"> & { warnings?: string[] };

/** What the holder of a link can see. Whoever makes one is told. */
export function linkReveals(live: boolean): string {
  const always =
    "Whoever has the link can see this whole session: the game's compiled code, all hidden state, and every player's name and inputs. They get neither your source files nor any other session.";
  return live
    ? `${always} This match is still being played, so they can also follow it and work out its future random draws.`
    : `${always} If its world is still being played in a later session, they can work out the future random draws.`;
}
