import { expect, test } from "vitest";
import { field } from "../../../room/engine/index.ts";
import { readClientInput } from "../../../room/engine/input.ts";
import { readOptions } from "../../../room/engine/origin.ts";
import { input, join, loadPlain } from "../../support/engine.ts";

const fields = {
  n: field.number(),
  least: field.number(0, { min: 0 }),
  at: field.vec2(),
  data: field.json(),
  any: field.number(0, { finite: false }),
  anyAt: field.vec3(undefined, { finite: false }),
  anyData: field.json(null, { finite: false }),
  reach: field.number(0, { min: 0, max: Infinity }),
  unset: field.number(Number.NaN),
};
const game = loadPlain({
  name: "game",
  tickRate: 10,
  entities: {},
  globals: { last: field.number() },
  options: { speed: field.number() },
  inputs: { go: fields },
  onInput: (world, _player, { n }) => void Object.assign(world.globals, { last: n }),
});
const read = (sent) => readClientInput(game.describe(), { type: "go", ...sent });

test.each([
  [{ n: "NaN" }, "go.n must be finite, but got NaN"],
  [JSON.parse('{"n":-1e999}'), "go.n must be finite, but got -Infinity"],
  [{ least: "Infinity" }, "go.least must be finite"],
  [{ at: [0, "NaN"] }, "go.at.y must be finite"],
  [JSON.parse('{"data":{"path":[1,1e999]}}'), "go.data.path[1] must be finite, but got Infinity"],
  [{ reach: "NaN" }, "go.reach must be at least 0"],
  [{ unset: "Infinity" }, "{ finite: false }"],
])("a client may not send %j", (sent, message) => {
  expect(() => read(sent)).toThrow(
    expect.objectContaining({ code: "invalid-input", message: expect.stringContaining(message) }),
  );
});

test("a field asks for them with finite: false, a bound or its default", () => {
  const asked = {
    any: Number.NaN,
    anyAt: { x: Infinity, y: 0, z: 0 },
    anyData: [-Infinity],
    reach: Infinity,
  };
  expect(read({ ...asked, n: "-0", data: "NaN" })).toMatchObject({
    ...asked,
    n: -0,
    data: "NaN",
    unset: Number.NaN,
  });
});

test("a room's options are held to the same rule", () => {
  expect(() => readOptions(game.describe(), { speed: "NaN" })).toThrow("options.speed must be finite");
});

test("a recording that holds such an input still replays", () => {
  const simulation = game.create(1);
  simulation.run({ toTick: 1, cues: [join(1, "a"), input(1, "a", { type: "go", n: Number.NaN })] });
  expect(simulation.world.globals.last).toBeNaN();
});
