import { expect, test } from "vitest";
import { readyQueries } from "../../../web/sql/ready-queries.ts";
import { heatOf, marksOfRows, plotOf } from "../../../web/sql/result-shape.ts";

test("a plot has a line for each id, in tick order, broken at what is not finite", () => {
  const rows = [
    ["s", 2, 7, Number.NaN],
    ["s", 1, 7, 5],
    ["s", 1, 8, 6],
  ];
  expect(plotOf({ columns: ["session", "tick", "id", "hp"], rows }).lines).toEqual([
    { name: "#7", xs: [1, 2], ys: [5, null] },
    { name: "#8", xs: [1], ys: [6] },
  ]);
});

test("a heat map keeps the query's grid, and sums the third number", () => {
  const rows = [
    [3, 0.2, -0.1, 9],
    [4, 0.2, -0.1, 2],
    [1, 0.3, 0, 5],
    [1, 0.2, 0.3, 6],
    [8, null, 0, 1],
  ];
  expect(heatOf({ columns: ["deaths", "pos_y", "pos_x", "tick"], rows })).toMatchObject({
    across: { name: "pos_x", cells: 5 },
    down: { name: "pos_y", cells: 2 },
    cells: [
      { x: 0, y: 0, sum: 7, firstTick: 2 },
      { x: 1, y: 1, sum: 1, firstTick: 5 },
      { x: 4, y: 0, sum: 1, firstTick: 6 },
    ],
  });
});

test("scattered points are binned, and each is counted once", () => {
  const rows = Array.from({ length: 500 }, (_, n) => [Math.sin(n), Math.cos(3 * n)]);
  const { cells } = heatOf({ columns: ["a", "b"], rows });
  expect(cells.reduce((total, { sum }) => total + sum, 0)).toBe(500);
  expect([Math.min(...cells.map(({ x }) => x)), Math.max(...cells.map(({ x }) => x))]).toEqual([0, 63]);
});

test("only rows with a tick of the session are marked", () => {
  const result = {
    columns: ["tick", "kind"],
    rows: [
      [null, "a"],
      [5, "b"],
      [11, "c"],
    ],
  };
  expect(marksOfRows(result, { fromTick: 0, toTick: 10 })).toMatchObject([{ tick: 5, message: "kind b" }]);
});

test.each([
  [["vel_x", "vel_y", "pos_x", "pos_y"], "pos_x pos_y"],
  [["vel_x", "pos_x", "pos_y"], "pos_x pos_y"],
  [["hp", "homeX", "homeY"], "homeX homeY"],
  [["max", "may", "hp"], "max may"],
])("a heat map of %j has the axes %s", (columns, axes) => {
  const { across, down } = heatOf({ columns, rows: [columns.map(() => 1)] });
  expect(`${across.name} ${down.name}`).toBe(axes);
});

test("a ready query says where a kind goes only of its position", () => {
  const vector = { type: "vec2" };
  const entities = { bee: { vel: vector, pos: vector }, wind: { push: vector } };
  const [bee, wind] = readyQueries({ entities, globals: {} }, 100);
  expect([bee.title, wind.title]).toEqual(["Where each bee goes", "wind.push_x against push_y"]);
  expect(bee.sql).toContain('"pos_x" AS x, "pos_y" AS y');
});

test("an integer beyond 2^53 is drawn, and not left out", () => {
  const rows = [
    [1, 0, 2n ** 60n],
    [2, 1, 3],
  ];
  expect(plotOf({ columns: ["tick", "id", "gold"], rows }).lines[0].ys).toEqual([2 ** 60]);
  expect(heatOf({ columns: ["x", "y", "gold"], rows }).cells.map(({ sum }) => sum)).toEqual([2 ** 60, 3]);
});
