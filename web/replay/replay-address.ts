import { computed, effect } from "@preact/signals";
import { readLink } from "../access.ts";
import { addressWith, parameter, playPath, type Query, rewriteAddress } from "../address.ts";
import { toast } from "../ui/toast.tsx";
import type { ReplayPlayer } from "./replay-player.ts";
import type { ReplayState } from "./replay-state.ts";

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

/** The parameters that bring the viewer back to what it shows. */
function queryOf({ replay, player, settings }: ReplayState): Query {
  const values = Object.entries(settings.value).map(([name, { value }]) => [name, value]);
  const moment = {
    replay: replay.stream.header.session,
    tick: player.shown.value.tick,
    as: player.viewer.value,
  };
  return { ...moment, ...Object.fromEntries(values) };
}

/** A link to what is on show. It carries the read link that opened this page, and never the owner's token. */
export function linkTo(state: ReplayState): string {
  const link = readLink.value;
  return addressWith(queryOf(state), playPath(state.replay.stream.game)) + (link ? `#link=${link}` : "");
}

/** Keeps the address on what the viewer shows, until the result is called. */
export function keepAddress(state: ReplayState): () => void {
  const { player } = state;
  // Only a change of the text counts, or every tick of play would put the rewrite off.
  const changes = computed(() => {
    const { replay, tick, ...rest } = queryOf(state);
    // A replay that played by itself should play again after a reload, and `last` should stay the latest.
    const unvisited = player.playing.value || (player.ranOut && parameter("tick") === undefined);
    // Until the first seek is done, the address has the tick that is wanted.
    const isOpening = player.shown.value.checksum === undefined;
    return JSON.stringify(
      unvisited || isOpening ? rest : { replay, tick, ...rest },
      (_key, value) => value ?? null,
    );
  });
  return effect(() => {
    const query: Query = JSON.parse(changes.value);
    const timer = setTimeout(() => rewriteAddress(query), SETTLE_MS);
    return () => clearTimeout(timer);
  });
}
