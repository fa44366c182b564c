import { access } from "../access.ts";
import { addressWith, parameter, playPath, type Query, rewriteAddress } from "../address.ts";
import { toast } from "../ui/toast.tsx";
import type { Projector } from "./replay-player.ts";

/** Safari refuses a page that rewrites its address many times a second. */
const SETTLE_MS = 400;

/** Stops at the address's `tick`, or plays from the start if it names none. */
export function startAtAddress(projector: Projector): void {
  const asked = parameter("tick");
  const tick = asked && /^\d+$/.test(asked) ? Number(asked) : undefined;
  projector.visit(tick ?? projector.range.fromTick);
  if (!asked) projector.play();
  else if (tick === undefined) toast(`A tick is a whole number, not “${asked}”`, "warn");
  else if (projector.playable(tick) !== tick) {
    toast(`The recording has no tick ${tick}. This is tick ${projector.playable(tick)}`, "warn");
  }
}

function momentOf(session: string, { state: { tick, viewer } }: Projector): Query {
  return { replay: session, tick, as: viewer };
}

/** A link to the tick on show. It carries the read link that opened this page, and never the owner's token. */
export function linkTo(game: string, session: string, projector: Projector): string {
  const { link } = access.state;
  return addressWith(momentOf(session, projector), playPath(game)) + (link ? `#link=${link}` : "");
}

/** Writes the tick into the address whenever the replay comes to rest, until the result is called. */
export function keepAddress(session: string, projector: Projector): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stop = projector.listen(() => {
    clearTimeout(timer);
    // Reloading a replay that ran to its end should play it again, and `last` should stay the latest.
    if (projector.state.playing || projector.state.tick === projector.range.toTick) return;
    timer = setTimeout(() => rewriteAddress(momentOf(session, projector)), SETTLE_MS);
  });
  return () => {
    stop();
    clearTimeout(timer);
  };
}
