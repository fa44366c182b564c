import type { EntityOf } from "tickreel";
import { defineView, type ViewWorldOf } from "tickreel/view";
import { fits, isTurnTimed, PACK, rankOf, SUIT_NAMES, SUITS, suitOf, WILD, whatFits } from "./cards.ts";
import type game from "./game.ts";
import { describeMove, nameOf } from "./news.ts";
import "./view.css";

type World = ViewWorldOf<typeof game>;
type Seat = EntityOf<typeof game, "seat">;

/** Clockwise from the player's own seat. */
const PLACES = ["south", "west", "north", "east"];
const RULES = "Match the suit or the rank. 8 is wild, 2 deals two, Q skips, A reverses.";
/** A second press this soon, with nothing changed on the table, is the same move again. */
const REPEAT_MS = 1000;

function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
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

/** What the table waits for. */
function promptOf(world: World, mine: Seat | undefined): string {
  const seat = world.all("seat").find(({ id }) => id === world.globals.turn);
  if (!seat) return "";
  if (seat.id !== mine?.id) return `${nameOf(world, seat)} to play`;
  return seat.away ? "Your turn. You ran out of time on your last one" : "Your turn";
}

export default defineView<typeof game>((element, { me, send, rematch }) => {
  const table = make("div", "table");
  const prompt = make("strong", "prompt");
  const news = make("span", "");
  const status = Object.assign(make("p", "news", prompt, news), { role: "status" });
  element.classList.add("eights");
  element.append(table, make("p", "rules", RULES));
  /** The eight that is waiting for its suit to be called. */
  let calling: string | null = null;
  let shown = { state: "", top: "", tick: 0 };
  let sent = { state: "", atMs: 0 };
  let awakeAtMs = performance.now();

  function makeMove(input: Parameters<typeof send>[0]): void {
    if (sent.state === shown.state && performance.now() - sent.atMs < REPEAT_MS) return;
    sent = { state: shown.state, atMs: performance.now() };
    send(input);
  }

  /** One that cannot be used can still be pressed, and then says why not. */
  function button(look: HTMLElement, label: string, press: () => void, whyNot?: string): HTMLElement {
    const onclick = ({ detail: clicks }: MouseEvent): void => {
      if (clicks > 1) return;
      if (whyNot) news.textContent = whyNot;
      else press();
    };
    return Object.assign(make("button", "", look), {
      ariaLabel: label,
      ariaDisabled: String(!!whyNot),
      onclick,
    });
  }

  function handOf({ globals }: World, seat: Seat): HTMLElement[] {
    // Another player's hand never arrives, except in a replay that shows everything.
    if (!seat.hand) return Array.from({ length: seat.cards }, () => make("span", "card back"));
    const cards = seat.hand.toSorted((a, b) => PACK.indexOf(a) - PACK.indexOf(b));
    if (seat.owner !== me) return cards.map(face);
    return cards.map((card) => {
      const choose = (): void => {
        calling = rankOf(card) === WILD && calling !== card ? card : null;
        if (rankOf(card) !== WILD) makeMove({ type: "play", card });
      };
      const misfit = fits(card, globals) ? undefined : `${card} does not fit. Play ${whatFits(globals)}.`;
      const whyNot = globals.turn === seat.id ? misfit : "It is not your turn.";
      return button(face(card), `${rankOf(card)} of ${SUIT_NAMES[suitOf(card)]}`, choose, whyNot);
    });
  }

  function seatOf(world: World, seat: Seat, place: string): HTMLElement {
    const { turn, winner } = world.globals;
    const wins = seat.owner === null ? 0 : world.saved?.(seat.owner).wins;
    const name = make("span", "name", nameOf(world, seat));
    const plate = make("div", "plate", name, make("b", "", String(seat.score)));
    if (wins > 0) plate.append(make("small", "", `${wins} ${wins === 1 ? "win" : "wins"}`));
    const hand = make("div", "hand", ...handOf(world, seat).map((card) => make("span", "slot", card)));
    return make(
      "div",
      `seat ${place} ${turn === seat.id ? "turn" : ""} ${winner === seat.id ? "winner" : ""}`,
      plate,
      hand,
    );
  }

  function callsOf(card: string): HTMLElement {
    const call = (suit: string): HTMLElement =>
      button(face(suit), SUIT_NAMES[suit] ?? suit, () => makeMove({ type: "play", card, suit }));
    return make("div", "piles calls", ...SUITS.map(call));
  }

  function pilesOf({ globals }: World, myTurn: boolean): HTMLElement {
    const draw = (): void => makeMove({ type: "draw" });
    const mayPass = myTurn && globals.hasDrawn;
    const drawn = mayPass ? "You have drawn. Play a card, or pass." : undefined;
    const back = make("span", "card back", myTurn && !mayPass ? "Draw" : "");
    const stock = button(back, "Draw", draw, myTurn ? drawn : "It is not your turn.");
    const top = face(globals.top);
    top.classList.toggle("fresh", globals.top !== shown.top);
    if (globals.suit !== suitOf(globals.top))
      top.append(make("em", SUIT_NAMES[globals.suit] ?? "", globals.suit));
    // Pass is not where Draw was, so that a second tap on the stock cannot give up the turn.
    const between = mayPass
      ? button(make("span", "action", "Pass"), "Pass", draw)
      : make("span", "direction", globals.direction > 0 ? "↻" : "↺");
    return make("div", "piles", stock, make("span", "between", between), top);
  }

  function showPrompt(world: World, mine: Seat | undefined, hasEnded: boolean): void {
    const winner = world.all("seat").find(({ id }) => id === world.globals.winner);
    if (hasEnded && winner) prompt.textContent = `${nameOf(world, winner)} won the match`;
    else prompt.textContent = calling ? "Your turn. Call a suit" : promptOf(world, mine);
    prompt.classList.toggle("mine", world.globals.turn === mine?.id);
  }

  function showTimeLeft(world: World, asleep: boolean): void {
    // The turn's timer runs on while the room sleeps and plays no ticks.
    if (!asleep) awakeAtMs = performance.now();
    const waited = (world.tick - world.globals.since) * world.dt + (performance.now() - awakeAtMs) / 1000;
    const share = isTurnTimed({ ...world.options }, world.all("seat"))
      ? waited / world.tunables.turnSeconds
      : 0;
    element.style.setProperty("--time-left", `${100 - share * 100}%`);
  }

  return {
    drawsEnding: true,

    draw(world, { events, ended, asleep }) {
      const { globals } = world;
      const seats = world.all("seat");
      const mine = seats.find(({ owner }) => owner === me);
      const myTurn = globals.turn === mine?.id;
      if (!myTurn || !mine?.hand.includes(calling ?? "")) calling = null;
      if (events.length > 0) news.textContent = describeMove(world, events, me);
      else if (world.tick < shown.tick) news.textContent = "";
      shown.tick = world.tick;
      showTimeLeft(world, asleep);

      // The table is rebuilt only when it changes, so that a button keeps its focus and its click.
      const state = JSON.stringify([
        globals,
        seats,
        calling,
        !ended,
        seats.map((seat) => nameOf(world, seat)),
      ]);
      if (state === shown.state) return;
      if (shown.top !== globals.top && events.length === 0) news.textContent = `Round ${globals.round}`;
      showPrompt(world, mine, !!ended);
      const piles = calling ? callsOf(calling) : pilesOf(world, myTurn);
      const again =
        ended?.reason === "end" &&
        mine &&
        button(make("span", "action", "Play again"), "Play again", rematch);
      const placeOf = (seat: Seat): string => PLACES.at(seat.id - (mine?.id ?? 1)) ?? "";
      table.replaceChildren(
        ...seats.map((seat) => seatOf(world, seat, placeOf(seat))),
        make("div", "middle", again || piles, status),
      );
      if (document.hasFocus())
        table.querySelector<HTMLElement>(calling ? ".calls button" : "button[aria-disabled=false]")?.focus();
      shown = { state, top: globals.top, tick: world.tick };
    },
  };
});
