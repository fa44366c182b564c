import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildGame } from "../../../../cli/bundler/build-game.ts";
import { loadInNode, loadPredictorInNode } from "../../../../cli/sandbox/node.ts";
import { parseExact } from "../../../../room/exact-json.ts";
import { Mirror } from "../../../../room/picture/mirror.ts";
import { fixtureGame } from "../../../support/cli.ts";
import { input, join } from "../../../support/engine.ts";
import { lineOf } from "../../../support/game-copy.ts";

const folder = fixtureGame("range");
const build = await buildGame(folder);
const game = loadInNode(build, Infinity);
const AHEAD = 6;
const act = (what) => ({ type: "do", what });

/** The real simulation, and player "a" with a predictor that is six ticks ahead of its frames. */
function connect({ players = ["a", "b"], explain = false } = {}) {
  const simulation = game.create(1);
  const predictor = loadPredictorInNode(build, { player: "a", explain });
  const mirror = new Mirror();
  const cues = players.map((player) => join(1, player));
  const sent = [];
  const link = {
    simulation,
    predictor,
    mirror,
    /** What the view would have been handed, and what the room logged for it. */
    fired: [],
    logged: [],
    notices: [],
    /** It is meant for the next predicted tick, and reaches the room `late` ticks after that. */
    send(sentInput, { late = 0, seen } = {}) {
      const [seq, tick] = [sent.length + 1, mirror.tick + AHEAD + 1];
      sent.push({ seq, tick, input: sentInput, seen });
      cues.push({ ...input(Math.max(tick + late, cues.at(-1).tick), "a", sentInput), seq });
    },
    /** Plays `ticks` in the room, sends one frame, and rolls back once. */
    step(ticks = 1, others = []) {
      const toTick = mirror.tick + ticks;
      const ack = cues.findLast(({ tick, seq }) => seq && tick <= toTick)?.seq ?? 0;
      const due = [...others, ...cues]
        .filter(({ tick }) => tick > mirror.tick)
        .sort((a, b) => a.tick - b.tick);
      const frame = parseExact(
        simulation.play({ toTick, cues: due, viewers: [{ player: "a", ack }] }).frames[0],
      );
      mirror.apply(frame);
      const news = predictor.reset({ ...mirror.toFrame(), ack, events: frame.events, causes: frame.causes });
      const prediction = predictor.run(
        toTick + AHEAD,
        sent.filter(({ seq }) => seq > ack),
      );
      link.fired.push(...news, ...prediction.events);
      link.logged.push(...(frame.events ?? []));
      link.notices.push(...prediction.notices);
      const shown = new Map(
        [...mirror.entities, ...prediction.entities].map((entity) => [entity.id, entity]),
      );
      const all = (def) =>
        [...shown.values()].filter((each) => each.def === def && !prediction.gone.includes(each.id));
      return { ...prediction, all, me: all("runner").find(({ owner }) => owner === "a") };
    },
    steps: (count) => Array.from({ length: count }, () => link.step()),
  };
  link.step();
  return link;
}

const kindsOf = (events) => events.map(({ kind }) => kind);

describe("a rollback", () => {
  test("predicts to the last bit what the room goes on to do, whatever is pressed", () => {
    const press = fc.oneof(
      fc.record({ type: fc.constant("run"), speed: fc.double({ min: -9, max: 9, noNaN: true }) }),
      fc.record({ type: fc.constant("paint"), row: fc.nat(1), value: fc.nat(9) }),
    );
    const property = fc.property(fc.array(fc.array(press, { maxLength: 2 }), { minLength: 30 }), (ticks) => {
      const link = connect();
      const [predicted, actual] = [[], []];
      for (const presses of [...ticks, ...Array(AHEAD).fill([])]) {
        for (const each of presses) link.send({ ...each });
        const { all } = link.step();
        predicted.push([all("runner"), all("globals")[0].grid]);
        actual.push([link.mirror.entities.filter(({ def }) => def === "runner"), link.mirror.get(0).grid]);
      }
      expect(predicted.slice(0, -AHEAD)).toEqual(actual.slice(AHEAD));
    });
    fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("runs only the named systems, keeps others' last state, and says what it wrote", () => {
    const link = connect();
    const { all, written } = link.step(1, [input(2, "b", { type: "run", speed: 1 })]);
    expect(all("runner")[1].x).toBeCloseTo((AHEAD + 1) * (1 + Math.sin(1)));
    expect([all("globals")[0].clock, written]).toEqual([2, { runner: ["x"] }]);
  });

  test("applies an input once, however often a run is given it", () => {
    const { predictor, mirror } = connect();
    const inputs = [{ seq: 1, tick: 1, input: { type: "paint", row: 0, value: 5 } }];
    predictor.reset(mirror.toFrame());
    predictor.run(3, inputs);
    expect(predictor.run(5, inputs).entities[0].grid).toEqual([
      [0, 0, 5],
      [0, 0],
    ]);
  });

  test("brings back what it despawned, and keeps id order when an older entity comes into sight", () => {
    const { predictor, mirror } = connect();
    const ghost = (id) => ({ id, def: "ghost", owner: null });
    const frameWith = (...ids) => ({
      ...mirror.toFrame(),
      set: [...mirror.entities.filter(({ def }) => def !== "ghost"), ...ids.map(ghost)],
    });
    predictor.reset(frameWith(9));
    expect(predictor.run(2, [{ seq: 1, tick: 2, input: act("vanish") }]).gone).toEqual([2]);
    predictor.reset(frameWith(8, 9));
    expect(predictor.run(2, [{ seq: 1, tick: 2, input: act("list") }])).toMatchObject({
      gone: [],
      entities: [{ id: 2, note: [8, 9] }],
    });
  });

  test("refuses the inputs that the room would", () => {
    const link = connect();
    for (const each of [act("shoot"), act("shoot"), act("shoot"), { type: "run", speed: 10 }])
      link.send(each);
    expect(link.step().refusals).toEqual([
      { seq: 3, reason: "empty" },
      { seq: 4, reason: expect.stringContaining("run.speed") },
    ]);
  });

  test("gives seenBy the drawn positions, with the latest of the other fields", () => {
    const link = connect();
    link.step(1, [input(2, "b", { type: "run", speed: 1 })]);
    link.send(act("look"), { seen: [{ id: 3, def: "runner", owner: "b", x: 0.25, speed: 0 }] });
    expect(link.step().me.note).toEqual([[0.25, 1]]);
  });
});

describe("what a client lacks", () => {
  const noticeAt = (kind, text) => ({ kind, file: "game.ts", line: lineOf(folder, text) });

  test.each([false, true])("a hidden field reads as zero, and explain (%s) names it once", (explain) => {
    const link = connect({ explain });
    link.send(act("peek"));
    const notes = link.steps(AHEAD + 1).map(({ me }) => me.note);
    expect(notes).toEqual([0, 0, 0, 0, 0, 0, 7]);
    const notice = {
      ...noticeAt("hidden-read", "me.note = me.luck"),
      system: "onInput",
      field: "runner.luck",
    };
    expect(link.notices).toMatchObject(explain ? [notice] : []);
  });

  test("a call stops at a random draw, even if it catches that, and the room supplies the rest", () => {
    const link = connect({ explain: true });
    link.send(act("roll"));
    expect(link.step()).toMatchObject({ me: { note: "before", speed: 0 }, failure: null });
    expect(link.step(AHEAD).me.note).toBe("after");
    expect(link.notices).toMatchObject([noticeAt("random", "Math.random()")]);
  });

  test("the systems after one that draws still run", () => {
    const link = connect();
    link.send(act("rolls"));
    link.send({ type: "run", speed: 1 });
    expect(link.step()).toMatchObject({
      me: { note: null, x: expect.closeTo(1 + Math.sin(1)) },
      failure: null,
    });
  });

  test("a call stops at the date", () => {
    const link = connect({ explain: true });
    link.send(act("date"));
    expect([link.step().me.note, link.notices]).toMatchObject([null, [noticeAt("date", "Date.now()")]]);
  });
});

describe("a failure", () => {
  test("names its line and predicts nothing, until a reset is past it", () => {
    const link = connect();
    link.send({ type: "run", speed: 1 });
    link.send(act("throw"));
    const failure = { message: "oops", system: "onInput", file: "game.ts", line: lineOf(folder, '"oops"') };
    expect(link.step()).toMatchObject({ tick: 2, entities: [], failure });
    expect(link.step(AHEAD)).toMatchObject({ tick: 14, entities: [{ id: 2 }], failure: null });
  });

  test("from an endless loop is for good, so that the page hangs only once", () => {
    const link = connect();
    link.send(act("spin"));
    const { failure } = link.step();
    expect(failure).toMatchObject({ kind: "fault", file: "game.ts", line: lineOf(folder, "for (;;)") });
    link.predictor.reset(link.mirror.toFrame());
    expect(link.predictor.run(9, [])).toMatchObject({ entities: [], failure });
  });
});

describe("a predicted spawn", () => {
  /** For each picture, the causes of the entities of a kind that have one. */
  const causesIn = (pictures, def) =>
    pictures.map(({ all, causes }) => all(def).flatMap(({ id }) => causes[id] ?? []));

  test.each([
    ["shoot", "bullet", 0],
    ["shoot", "bullet", 9],
    ["sprinkles", "drop", 0],
    ["sprinkles", "drop", 3],
    ["sprinkles", "drop", 9],
  ])("of %s, a %s, shows at once and keeps one cause, with an input %d ticks late", (what, def, late) => {
    const link = connect();
    link.send(act(what), { late });
    const causes = causesIn(link.steps(20), def);
    expect(causes).toEqual(Array(20).fill([causes[0][0] ?? "none at first"]));
    expect(link.mirror.entities.some((entity) => entity.def === def)).toBe(true);
  });

  test("vanishes at the ack if the room refuses the shot", () => {
    const link = connect();
    link.send(act("jam"));
    link.send(act("shoot"));
    expect(link.steps(AHEAD + 1).map(({ all }) => all("bullet").length)).toEqual([1, 1, 1, 1, 1, 1, 0]);
  });
});

describe("an event", () => {
  test.each([0, 2, 12])("of an input that is %d ticks late fires at once, and never again", (late) => {
    const link = connect();
    link.send(act("shoot"), { late });
    link.send(act("shoot"));
    link.step();
    expect(kindsOf(link.fired)).toEqual(["bang", "bang"]);
    link.steps(30);
    expect(kindsOf(link.fired)).toEqual(["bang", "bang", "bell"]);
  });

  test("of a system fires once, though late inputs move it and change its facts, and frames are skipped", () => {
    const link = connect({ players: ["a"] });
    for (let turn = 0; turn < 60; turn++) {
      link.send({ type: "run", speed: 4 }, { late: turn % 3 });
      for (const ticks of [1, 1, 2, 1, 1, 3, 1, 1, 1, 1]) link.step(ticks);
      link.send({ type: "run", speed: 0 });
      for (const ticks of [1, 3, 1]) link.step(ticks);
    }
    link.steps(10);
    expect(link.logged.length).toBeGreaterThan(40);
    expect(kindsOf(link.fired).sort()).toEqual(kindsOf(link.logged).sort());
  });

  test("for another player is not fired", () => {
    const link = connect();
    link.send(act("whisper"));
    link.steps(10);
    expect(link.fired.map(({ facts }) => facts)).toEqual(['{"to":"a"}']);
  });
});

test.each(["games/sumo", "games/kickoff", "games/shooter", "cli/starter"])(
  "%s predicts its next tick with nothing hidden, as players come and go",
  async (example) => {
    const built = await buildGame(example);
    const simulation = loadInNode(built, Infinity).create(1);
    const predictor = loadPredictorInNode(built, { player: "a", explain: true });
    const mirror = new Mirror();
    const cues = [join(1, "a"), join(1, "b"), join(200, "c"), { tick: 400, type: "leave", player: "c" }];
    const placeOf = (entity) => entity.pos ?? entity;
    const errors = [];
    for (let tick = 1; tick <= 600; tick++) {
      const due = cues.filter((cue) => cue.tick === tick);
      const played = simulation.play({
        toTick: tick,
        cues: due,
        bots: { players: ["a"] },
        viewers: [{ player: "a" }],
      });
      const inputs = played.cues.flatMap((cue, seq) =>
        cue.type === "input" ? { seq, tick, input: cue.input } : [],
      );
      const { entities = [], notices = [], failure = null } = tick > 1 ? predictor.run(tick, inputs) : {};
      expect([notices, failure]).toEqual([[], null]);
      mirror.apply(parseExact(played.frames[0]));
      predictor.reset(mirror.toFrame());
      for (const mine of entities.filter(({ owner, def }) => owner === "a" && def !== "bullet")) {
        const [guess, truth] = [placeOf(mine), placeOf(mirror.get(mine.id))];
        errors.push(Math.hypot(guess.x - truth.x, guess.y - truth.y));
      }
    }
    // The rest are new rounds, and the solver's memory of a contact.
    expect(errors.filter((error) => error < 0.001).length).toBeGreaterThan(
      Math.max(200, errors.length * 0.95),
    );
  },
);
