import { expect, test } from "vitest";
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
