import type { EntityOf } from "tickreel";
import type { ViewEvent, ViewWorldOf } from "tickreel/view";
import { rankOf, SUIT_NAMES, WILD } from "./cards.ts";
import type game from "./game.ts";

type World = ViewWorldOf<typeof game>;

export function nameOf(world: World, seat: EntityOf<typeof game, "seat">): string {
  return seat.owner === null ? `House ${seat.id}` : world.nameOf(seat.owner);
}

function deedOf({ kind, facts }: ViewEvent): string {
  if (kind === "timed-out") return "ran out of time";
  if (kind === "won") return `won the round, and ${facts.points} points`;
  if (kind === "drew") return `drew ${facts.count === 1 ? "a card" : `${facts.count} cards`}`;
  const call = rankOf(String(facts.card)) === WILD ? ` and called ${SUIT_NAMES[String(facts.suit)]}` : "";
  return `played ${facts.card}${call}`;
}

/** The latest move in words. One that the house made for a player who ran out of time says so. */
export function describeMove(world: World, events: ViewEvent[], me: string): string {
  const latest = events.filter(({ tick }) => tick === events.at(-1)?.tick);
  const timedOut = latest.find(({ kind }) => kind === "timed-out")?.entity;
  const sentences = latest.map((event) => {
    const seat = world.all("seat").find(({ id }) => id === event.entity);
    const isForPlayer = event.entity === timedOut && (event.kind === "played" || event.kind === "drew");
    if (isForPlayer) return `The house ${deedOf(event)} for ${seat?.owner === me ? "you" : "them"}.`;
    return `${seat?.owner === me ? "You" : seat && nameOf(world, seat)} ${deedOf(event)}.`;
  });
  return sentences.join(" ");
}
