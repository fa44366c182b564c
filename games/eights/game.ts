import { defineGame, type EntityOf, field, type WorldOf } from "tickreel";
import {
  chooseMove,
  DRAW_TWO,
  fits,
  isTurnTimed,
  type Move,
  PACK,
  pointsOf,
  REVERSE,
  rankOf,
  SKIP,
  SUITS,
  suitOf,
  WILD,
  whatFits,
} from "./cards.ts";

type World = WorldOf<typeof game>;
type Seat = EntityOf<typeof game, "seat">;

const TICK_RATE = 10;
const SEATS = 4;
/** Bots and the house wait this long, so that people can follow the play. */
const THINK_TICKS = 9;
const RESULT_TICKS = 4 * TICK_RATE;

const game = defineGame({
  name: "eights",
  tickRate: TICK_RATE,
  maxPlayers: SEATS,
  spectators: 20,
  sleep: { afterSeconds: 3, keepDays: 30 },
  options: {
    /** Without it, a turn may take days. */
    turnTimer: field.boolean(true),
    /** With 0, rounds go on for as long as anyone stays. */
    pointsToWin: field.int(0, { min: 0, max: 1000 }),
  },
  /** Rounds won, in every room. */
  saved: { wins: field.int() },
  entities: {
    // The house plays every seat that has no owner.
    seat: {
      hand: field.json<string[]>([], { visible: "owner" }),
      cards: field.int(),
      score: field.int(),
      /** Its player's last turn timed out. */
      away: field.boolean(),
    },
  },
  globals: {
    stock: field.json<string[]>([], { visible: "none" }),
    discards: field.json<string[]>([], { visible: "none" }),
    top: field.string(),
    suit: field.string(),
    /** The id of the seat whose turn it is, or 0 between rounds. */
    turn: field.int(),
    direction: field.int(1),
    /** The tick of the last move. */
    since: field.int(),
    hasDrawn: field.boolean(),
    round: field.int(),
    winner: field.int(),
  },
  tunables: { handSize: 5, turnSeconds: 20 },
  inputs: {
    play: { card: field.string("", { maxLength: 3 }), suit: field.string("", { maxLength: 1 }) },
    draw: {},
  },

  setup(world) {
    for (let count = 0; count < SEATS; count++) world.spawn("seat");
    deal(world);
  },
  onJoin(world, player) {
    const seat = world.all("seat").find(({ owner }) => owner === null);
    if (seat) Object.assign(seat, { owner: player, score: 0, away: false });
  },
  onLeave(world, player) {
    for (const seat of world.owned("seat", player)) Object.assign(seat, { owner: null, away: false });
  },
  onInput(world, player, input) {
    const seat = seatToPlay(world);
    if (seat?.owner !== player) return "it is not your turn";
    if (input.type === "play") {
      if (!seat.hand.includes(input.card)) return "you do not hold that card";
      if (!fits(input.card, world.globals)) return `play ${whatFits(world.globals)}`;
      if (rankOf(input.card) === WILD && !SUITS.includes(input.suit)) return "call a suit with an eight";
    }
    seat.away = false;
    move(world, seat, input);
  },
  onWake(world) {
    houseActs(world);
  },

  systems: {
    house(world) {
      if (ticksLeft(world) <= 0) houseActs(world);
      // A sleeping room plays no ticks, so the timer counts the rest of the wait. Awake, the ticks come first.
      const left = ticksLeft(world);
      world.wakeIn(left === Number.POSITIVE_INFINITY ? null : (Math.max(left, 0) + 2) / TICK_RATE);
    },
    // Everyone may know how many cards a hand has.
    count(world) {
      for (const seat of world.all("seat")) seat.cards = seat.hand.length;
    },
  },

  invariants: {
    wholePack(world) {
      const { stock, discards, top } = world.globals;
      const cards = [top, ...stock, ...discards, ...world.all("seat").flatMap(({ hand }) => hand)];
      const different = new Set(cards).size;
      if (cards.length === PACK.length && different === PACK.length) return undefined;
      return `there are ${cards.length} cards, ${different} of them different`;
    },
  },

  bot(world, player, random): Move[] {
    const seat = seatToPlay(world);
    const ready = seat?.owner === player && world.tick - world.globals.since >= THINK_TICKS;
    return ready ? [chooseMove(seat.hand, world.globals, random)] : [];
  },
});

export default game;

function seatToPlay(world: World): Seat | undefined {
  return world.all("seat").find(({ id }) => id === world.globals.turn);
}

/** How long until the house deals, plays a seat of its own, or plays for someone who has run out of time. */
function ticksLeft(world: World): number {
  const seat = seatToPlay(world);
  const waited = world.tick - world.globals.since;
  if (!seat) return RESULT_TICKS - waited;
  if (seat.owner === null) return THINK_TICKS - waited;
  const isTimed = isTurnTimed(world.options, world.all("seat"));
  return isTimed ? world.tunables.turnSeconds * TICK_RATE - waited : Number.POSITIVE_INFINITY;
}

function houseActs(world: World): void {
  const seat = seatToPlay(world);
  if (!seat) {
    deal(world);
    return;
  }
  if (seat.owner !== null) {
    seat.away = true;
    world.log("timed-out", { player: seat.owner }, { entity: seat, severity: "warning", broadcast: true });
  }
  move(world, seat, chooseMove(seat.hand, world.globals, world.random));
}

function shuffled(cards: string[]): string[] {
  const left = [...cards];
  return cards.flatMap(() => left.splice(Math.floor(Math.random() * left.length), 1));
}

function deal(world: World): void {
  const { globals } = world;
  const pack = shuffled(PACK);
  const [top = ""] = pack.splice(0, 1);
  for (const seat of world.all("seat")) seat.hand = pack.splice(0, world.tunables.handSize);
  Object.assign(globals, { stock: pack, discards: [], top, suit: suitOf(top), direction: 1, winner: 0 });
  Object.assign(globals, {
    turn: (globals.round % SEATS) + 1,
    round: globals.round + 1,
    since: world.tick,
    hasDrawn: false,
  });
  world.beginPhase("round");
}

/** Gives what was drawn, which is less when every other card is in someone's hand. */
function draw(world: World, seat: Seat, count: number): string[] {
  const { globals } = world;
  if (globals.stock.length < count) globals.stock.push(...shuffled(globals.discards.splice(0)));
  const drawn = globals.stock.splice(0, count);
  seat.hand.push(...drawn);
  // A broadcast reaches every player, so it must not name the cards.
  world.log("drew", { count: drawn.length }, { entity: seat, broadcast: true });
  return drawn;
}

function passTurn({ globals }: World): void {
  globals.turn = ((globals.turn - 1 + globals.direction + SEATS) % SEATS) + 1;
  globals.hasDrawn = false;
}

function play(world: World, seat: Seat, card: string, called: string): void {
  const { globals } = world;
  const rank = rankOf(card);
  seat.hand = seat.hand.filter((held) => held !== card);
  globals.discards.push(globals.top);
  globals.top = card;
  globals.suit = rank === WILD ? called : suitOf(card);
  world.log("played", { card, suit: globals.suit }, { entity: seat, broadcast: true });

  if (rank === REVERSE) globals.direction = -globals.direction;
  passTurn(world);
  const next = seatToPlay(world);
  if (rank === DRAW_TWO && next) draw(world, next, 2);
  if (rank === DRAW_TWO || rank === SKIP) passTurn(world);
}

function win(world: World, seat: Seat): void {
  const left = world.all("seat").flatMap(({ hand }) => hand);
  const points = left.reduce((total, card) => total + pointsOf(card), 0);
  seat.score += points;
  Object.assign(world.globals, { winner: seat.id, turn: 0 });
  world.log("won", { points }, { entity: seat, broadcast: true });
  world.endPhase("round");
  if (seat.owner !== null) world.save(seat.owner, { add: { wins: 1 } });
  const { pointsToWin } = world.options;
  if (pointsToWin > 0 && seat.score >= pointsToWin) world.end({ winner: seat.owner ?? `House ${seat.id}` });
}

/** A card that is drawn may be played at once. To draw a second time is to pass. */
function move(world: World, seat: Seat, chosen: Move): void {
  const { globals } = world;
  globals.since = world.tick;
  if (chosen.type === "play") play(world, seat, chosen.card, chosen.suit);
  else if (!globals.hasDrawn && draw(world, seat, 1).some((card) => fits(card, globals)))
    globals.hasDrawn = true;
  else passTurn(world);
  if (seat.hand.length === 0) win(world, seat);
}
