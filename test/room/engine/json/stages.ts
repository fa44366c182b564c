import { defineGame, field } from "../../../../room/engine/index.ts";
import { seededOrigin } from "../../../../room/engine/origin.ts";
import { loadPlain } from "../../../support/engine.ts";

/** A game with two things, `a` and `b`, that runs `steps[n](a, b, world)` as the one system of tick `n + 1`. */
export function gameOfSteps(steps, start, parts = {}) {
  const thing = { data: field.json(), more: field.json(), pos: field.vec2(), vel: field.vec2() };
  return loadPlain(
    defineGame({
      name: "game",
      tickRate: 10,
      entities: { thing },
      globals: { pool: field.json([]) },
      setup: (world) =>
        void [world.spawn("thing", structuredClone(start)), world.spawn("thing", structuredClone(start))],
      systems: { act: (world) => void steps[world.tick - 1]?.(world.get(1), world.get(2), world) },
      ...parts,
    }),
  );
}

export const newWorld = (game) => game.create(seededOrigin(1));

/** The things and the globals of a simulation, as `plainWorld` gives them. */
export function stateOf(simulation) {
  const { entities, globals } = simulation.snapshot();
  return { things: entities.map(({ def: _def, owner: _owner, ...thing }) => thing), globals };
}

/** The same world as plain objects, with no engine. */
export function plainWorld(start) {
  let nextId = 1;
  const state = { things: [], globals: { pool: [] } };
  const world = {
    globals: state.globals,
    get: (id) => state.things.find((thing) => thing.id === id),
    spawn(_def, fields) {
      state.things.push({
        id: nextId++,
        data: null,
        more: null,
        pos: { x: 0, y: 0 },
        vel: { x: 0, y: 0 },
        ...fields,
      });
      return state.things.at(-1);
    },
    despawn: (thing) => state.things.splice(state.things.indexOf(thing), 1),
  };
  world.spawn("thing", structuredClone(start));
  world.spawn("thing", structuredClone(start));
  return { state, play: (step) => step(world.get(1), world.get(2), world) };
}

/** Runs one step on fields. Gives the state, what the step returned as JSON text, and the fault's message. */
export function onFields(step, start = {}) {
  const results = [];
  const game = gameOfSteps([(...args) => results.push(JSON.stringify(step(...args)))], start);
  const simulation = newWorld(game);
  const { failures } = simulation.run({ toTick: 1, cues: [] });
  return { state: stateOf(simulation), result: results[0], fault: failures[0]?.message };
}

/** The same on plain objects. */
export function onPlainObjects(step, start = {}) {
  const { state, play } = plainWorld(start);
  const result = JSON.stringify(play(step));
  return { state, result, fault: undefined };
}
