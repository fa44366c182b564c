import { readLink } from "../access.ts";
import { addressWith, parameter, playPath, type Query, rewriteAddress } from "../address.ts";
import { toast } from "../ui/toast.tsx";
import type { ReplayPlayer } from "./replay-player.ts";

/** Safari refuses a page that rewrites its address many times a second. */
const SETTLE_MS = 400;

/** Stops at the address's `tick`, or plays from the start if it names none. */
export function startAtAddress(player: ReplayPlayer): void {
  const asked = parameter("tick");
  const tick = asked && /^\d+$/.test(asked) ? Number(asked) : undefined;
  player.visit(tick ?? player.range.fromTick);
  if (!asked) player.play();
  else if (tick === undefined) toast(`A tick is a whole number, not “${asked}”`, "warn");
  else if (player.playable(tick) !== tick) {
    toast(`The recording has no tick ${tick}. This is tick ${player.playable(tick)}`, "warn");
  }
}

function momentOf(session: string, { shown, viewer }: ReplayPlayer): Query {
  return { replay: session, tick: shown.value.tick, as: viewer.value };
}

/** A link to the tick on show. It carries the read link that opened this page, and never the owner's token. */
export function linkTo(game: string, session: string, player: ReplayPlayer): string {
  const link = readLink.value;
  return addressWith(momentOf(session, player), playPath(game)) + (link ? `#link=${link}` : "");
}

/** Writes the tick into the address whenever the replay comes to rest, until the result is called. */
export function keepAddress(session: string, player: ReplayPlayer): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stop = player.shown.subscribe(() => {
    clearTimeout(timer);
    // Reloading a replay that ran to its end should play it again, and `last` should stay the latest.
    if (player.playing.value || player.shown.value.tick === player.range.toTick) return;
    timer = setTimeout(() => rewriteAddress(momentOf(session, player)), SETTLE_MS);
  });
  return () => {
    stop();
    clearTimeout(timer);
  };
}
