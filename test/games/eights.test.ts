import { expect, test } from "vitest";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { loadOwnGame } from "../../cli/sources/own-game.ts";
import { verifyFile } from "../../cli/sources/verify-source.ts";
import { verify } from "../../room/replay/verify.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { input, join, recordSession } from "../support/engine.ts";

const build = await buildGame("games/eights");
const game = loadInNode(build);

/** Player "a" holds this hand on the 5♥, and makes this move. */
function afterMove(hand, move, player = "a") {
  const dealt = game.create(1);
  dealt.run({ toTick: 1, cues: [join(1, "a"), join(1, "b")] });
  const snapshot = dealt.snapshot();
  Object.assign(snapshot.globals, { top: "5♥", suit: "♥" });
  for (const seat of snapshot.entities) seat.hand = seat.id === 1 ? hand : ["K♠", "3♠"];
  const simulation = game.restore(snapshot);
  const { refusals } = simulation.run({ toTick: 2, cues: [input(2, player, move)] });
  const seats = simulation.world.all("seat");
  return {
    ...simulation.world.globals,
    refused: refusals[0]?.reason,
    cards: seats.map(({ cards }) => cards),
    score: seats[0].score,
  };
}

test.each([
  ["a card of the same rank changes the suit", "5♣", "", { turn: 2, suit: "♣" }],
  ["an eight calls a suit", "8♣", "♦", { turn: 2, suit: "♦" }],
  ["a two deals two and skips", "2♥", "", { turn: 3, cards: [1, 4, 2, 2] }],
  ["a queen skips", "Q♥", "", { turn: 3, cards: [1, 2, 2, 2] }],
  ["an ace reverses", "A♥", "", { turn: 4 }],
  ["a card that does not match is refused", "9♣", "", { turn: 1, refused: "play a ♥, a 5 or an eight" }],
  ["an eight with no suit is refused", "8♣", "", { turn: 1, refused: "call a suit with an eight" }],
])("%s", (_, card, suit, expected) => {
  expect(afterMove([card, "4♦"], { type: "play", card, suit })).toMatchObject(expected);
});

test("the last card wins what the others hold, and nobody plays out of turn", () => {
  expect(afterMove(["6♥"], { type: "play", card: "6♥", suit: "" })).toMatchObject({ winner: 1, score: 39 });
  expect(afterMove(["6♥"], { type: "draw" }, "b").refused).toBe("it is not your turn");
});

test("a player is never sent a card from another hand or from the stock", () => {
  const simulation = game.create(2);
  const turn = { cues: [join(1, "a"), join(1, "b")], bots: { players: ["a", "b"], seed: 1 } };
  let seen = 0;
  for (let toTick = 1; toTick <= 600; toTick++) {
    simulation.play({ ...turn, toTick });
    const [frame] = simulation.visibleTo([{ player: "a" }]);
    const { globals } = simulation.world;
    const others = simulation.world.all("seat").filter(({ owner }) => owner !== "a");
    const hidden = [...globals.stock, ...others.flatMap(({ hand }) => hand)];
    const sent = frame.match(/(10|[2-9AJQK])[♠♥♣♦]/g) ?? [];
    expect(sent.filter((card) => hidden.includes(card))).toEqual([]);
    seen += sent.length;
  }
  expect(seen).toBeGreaterThan(50);
});

test("the timer plays for an idle player, until every player is away; then the table waits", () => {
  const simulation = game.create(3);
  const timeOuts = (cues, toTick) =>
    simulation.run({ toTick, cues }).log.filter(({ kind }) => kind === "timed-out").length;
  expect(timeOuts([join(1, "a")], 30)).toBe(0);
  expect(timeOuts([{ tick: 31, type: "wake", seconds: 18 }], 31)).toBe(1);
  expect(timeOuts([], 3000)).toBe(0);
  expect(simulation.world.globals.turn).toBe(1);
  expect(simulation.run({ toTick: 3001, cues: [] }).wakeIn ?? null).toBeNull();
});

test("bots, the house and an idle player finish rounds with the pack whole, and the session verifies", async () => {
  const sandbox = localSandbox(game, build.info);
  const { stream, segments } = await recordSession(sandbox, {
    ticks: 6000,
    cues: [join(1, "a"), join(1, "idle")],
    bots: ["a"],
  });
  expect(segments.flatMap(({ log }) => log).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["won", "timed-out"]),
  );
  expect(segments.flatMap(({ failures }) => failures)).toEqual([]);
  expect(await verify({ stream, sandbox })).toMatchObject({ ok: true });
});

test("a session of the first release's eights plays alike on today's", async () => {
  const { sandbox } = await loadOwnGame("games/eights");
  const file = { path: "test/fixtures/frozen/0.1.0/eights.tickreel", name: "eights", live: false };
  const verdict = await verifyFile(file, { other: sandbox });
  expect(verdict).toMatchObject({ ok: true, cause: null });
});
