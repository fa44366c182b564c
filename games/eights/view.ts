import type { EntityOf } from "tickreel";
import { defineView, type ViewEvent, type ViewWorldOf } from "tickreel/view";
import { fits, PACK, rankOf, SUITS, suitOf, WILD } from "./cards.ts";
import type game from "./game.ts";
import "./view.css";

type World = ViewWorldOf<typeof game>;
type Seat = EntityOf<typeof game, "seat">;

const SUIT_NAMES: Record<string, string> = { "♠": "spades", "♥": "hearts", "♣": "clubs", "♦": "diamonds" };
/** Clockwise from the player's own seat. */
const PLACES = ["south", "west", "north", "east"];
const RULES = "Match the suit or the rank. 8 is wild, 2 deals two, Q skips, A reverses.";

function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(look: HTMLElement, label: string, press: (() => void) | null): HTMLElement {
  return Object.assign(make("button", "", look), { ariaLabel: label, disabled: !press, onclick: press });
}

function face(card: string): HTMLElement {
  const suit = suitOf(card);
  return make(
    "span",
    `card ${SUIT_NAMES[suit]}`,
    make("b", "", rankOf(card), make("br", ""), suit),
    make("i", "", suit),
  );
}

function nameOf(world: World, seat: Seat): string {
  return seat.owner === null ? `House ${seat.id}` : world.nameOf(seat.owner);
}

function tell(world: World, { kind, entity, facts }: ViewEvent): string {
  const seat = world.all("seat").find(({ id }) => id === entity);
  const who = seat ? nameOf(world, seat) : "";
  if (kind === "won") return `${who} wins the round, and ${facts.points} points`;
  if (kind === "drew") return `${who} drew ${facts.count === 1 ? "a card" : `${facts.count} cards`}`;
  const call = rankOf(String(facts.card)) === WILD ? ` and called ${SUIT_NAMES[String(facts.suit)]}` : "";
  return `${who} played ${facts.card}${call}`;
}

export default defineView<typeof game>((element, { me, send }) => {
  const table = make("div", "table");
  const news = Object.assign(make("p", "news"), { role: "status" });
  element.classList.add("eights");
  element.append(table, make("p", "rules", RULES));
  /** The eight that is waiting for its suit to be called. */
  let calling: string | null = null;
  let shown = "";
  let shownTop = "";
  let shownTick = 0;

  function choose(card: string): void {
    calling = rankOf(card) === WILD && calling !== card ? card : null;
    if (rankOf(card) !== WILD) send({ type: "play", card });
  }

  function handOf({ globals }: World, seat: Seat): HTMLElement[] {
    // Another player's hand never arrives, except in a replay that shows everything.
    if (!seat.hand) return Array.from({ length: seat.cards }, () => make("span", "card back"));
    const cards = seat.hand.toSorted((a, b) => PACK.indexOf(a) - PACK.indexOf(b));
    if (seat.owner !== me) return cards.map(face);
    return cards.map((card) => {
      const playable = globals.turn === seat.id && fits(card, globals);
      return button(
        face(card),
        `${rankOf(card)} of ${SUIT_NAMES[suitOf(card)]}`,
        playable ? () => choose(card) : null,
      );
    });
  }

  function seatOf(world: World, seat: Seat, place: string): HTMLElement {
    const { turn, winner } = world.globals;
    const plate = make(
      "div",
      "plate",
      make("span", "name", nameOf(world, seat)),
      make("b", "", String(seat.score)),
    );
    const hand = make("div", "hand", ...handOf(world, seat).map((card) => make("span", "slot", card)));
    return make(
      "div",
      `seat ${place} ${turn === seat.id ? "turn" : ""} ${winner === seat.id ? "winner" : ""}`,
      plate,
      hand,
    );
  }

  function middleOf({ globals }: World, myTurn: boolean): HTMLElement {
    const card = calling;
    if (card) {
      const call = (suit: string): HTMLElement =>
        button(face(suit), SUIT_NAMES[suit] ?? suit, () => send({ type: "play", card, suit }));
      return make(
        "div",
        "middle",
        make("div", "piles calls", ...SUITS.map(call)),
        make("p", "news", "Call a suit"),
      );
    }
    const verb = globals.hasDrawn ? "Pass" : "Draw";
    const stock = button(
      make("span", "card back", myTurn ? verb : ""),
      verb,
      myTurn ? () => send({ type: "draw" }) : null,
    );
    const top = face(globals.top);
    top.classList.toggle("fresh", globals.top !== shownTop);
    if (globals.suit !== suitOf(globals.top))
      top.append(make("em", SUIT_NAMES[globals.suit] ?? "", globals.suit));
    const direction = make("span", "direction", globals.direction > 0 ? "↻" : "↺");
    return make("div", "middle", make("div", "piles", stock, direction, top), news);
  }

  return {
    draw(world, { events }) {
      const { globals } = world;
      const seats = world.all("seat");
      const mine = seats.find(({ owner }) => owner === me);
      const myTurn = globals.turn === mine?.id;
      if (!myTurn || !mine?.hand.includes(calling ?? "")) calling = null;
      if (events.length > 0)
        news.textContent = events
          .map((event) => tell(world, event))
          .slice(-2)
          .join(". ");
      else if (world.tick < shownTick) news.textContent = "";
      shownTick = world.tick;
      const waited = ((world.tick - globals.since) * world.dt) / world.tunables.turnSeconds;
      element.style.setProperty("--time-left", `${100 - waited * 100}%`);

      // The table is rebuilt only when it changes, so that a button keeps its focus and its click.
      const state = JSON.stringify([globals, seats, calling, seats.map((seat) => nameOf(world, seat))]);
      if (state === shown) return;
      if (shownTop !== globals.top && events.length === 0) news.textContent = `Round ${globals.round}`;
      const placeOf = (seat: Seat): string => PLACES.at(seat.id - (mine?.id ?? 1)) ?? "";
      table.replaceChildren(
        ...seats.map((seat) => seatOf(world, seat, placeOf(seat))),
        middleOf(world, myTurn),
      );
      if (document.hasFocus())
        table.querySelector<HTMLElement>(calling ? ".calls button" : "button:enabled")?.focus();
      shown = state;
      shownTop = globals.top;
    },
  };
});
