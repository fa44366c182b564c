/* The rules of the cards, shared by the game and its view. A card is its rank, then its suit: "10♥". */

export const SUITS = ["♠", "♥", "♣", "♦"];
export const SUIT_NAMES: Record<string, string> = {
  "♠": "spades",
  "♥": "hearts",
  "♣": "clubs",
  "♦": "diamonds",
};
const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];

export const PACK = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));

export const WILD = "8";
export const DRAW_TWO = "2";
export const SKIP = "Q";
export const REVERSE = "A";

export function rankOf(card: string): string {
  return card.slice(0, -1);
}

export function suitOf(card: string): string {
  return card.slice(-1);
}

/** `suit` is the top card's own, or the one that was called with an eight. */
export function fits(card: string, { top, suit }: { top: string; suit: string }): boolean {
  return rankOf(card) === WILD || rankOf(card) === rankOf(top) || suitOf(card) === suit;
}

/** The cards that fit, in words. */
export function whatFits({ top, suit }: { top: string; suit: string }): string {
  const rank = rankOf(top);
  if (rank === WILD) return `a ${suit} or an eight`;
  return `a ${suit}, ${rank === "A" ? "an" : "a"} ${rank} or an eight`;
}

/** Whether a player's turn can time out. Once every player is away, nobody is kept waiting, so the table waits. */
export function isTurnTimed(
  { turnTimer }: { turnTimer: boolean },
  seats: { owner: string | null; away: boolean }[],
): boolean {
  return turnTimer && seats.some(({ owner, away }) => owner !== null && !away);
}

/** What a card left in a hand is worth to the round's winner. */
export function pointsOf(card: string): number {
  return rankOf(card) === WILD ? 50 : Math.min(10, RANKS.indexOf(rankOf(card)) + 1);
}

export type Move = { type: "play"; card: string; suit: string } | { type: "draw" };

/** How a bot plays: towards its longest suit, with eights saved for last. It looks at no other hand. */
export function chooseMove(hand: string[], pile: { top: string; suit: string }, random: () => number): Move {
  const held = (suit: string): number =>
    hand.filter((card) => suitOf(card) === suit && rankOf(card) !== WILD).length;
  const [best] = hand
    .filter((card) => fits(card, pile))
    .map((card) => ({ card, worth: rankOf(card) === WILD ? 0 : held(suitOf(card)) + random() }))
    .sort((a, b) => b.worth - a.worth);
  const suit = SUITS.reduce((longest, other) => (held(other) > held(longest) ? other : longest));
  return best ? { type: "play", card: best.card, suit } : { type: "draw" };
}
