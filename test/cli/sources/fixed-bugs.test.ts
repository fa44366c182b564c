import { expect, test } from "vitest";
import { judgeExample } from "../../../cli/sources/fixed-bugs.ts";

const bug = { id: "b1", kind: "invariant", system: "noDebt", title: "noDebt: owes 4", example: { tick: 50 } };
const failure = { kind: "invariant", message: "owes 9", file: null, line: null, fatal: false };
const judge = (failures, invariants = ["noDebt", "inBounds"]) =>
  judgeExample({ ok: failures.length === 0, message: "", failures }, [bug], invariants);

test("a fixed bug that is back stops a publish, and another failure in its example does not", () => {
  expect(judge([{ ...failure, system: "noDebt", tick: 70 }]).message).toMatch(/^Bug b1 is back/);
  expect(judge([{ ...failure, system: "inBounds", tick: 20 }])).toMatchObject({ ok: true, warnings: [] });
});

test("a fault that ends the example before the bug's tick does not pass for a fix", () => {
  const fault = { ...failure, kind: "fault", system: "walk", fatal: true };
  expect(judge([{ ...fault, tick: 50 }]).ok).toBe(false);
  expect(judge([{ ...fault, tick: 51 }]).ok).toBe(true);
});

test("a bug whose invariant is gone is named as untried", () => {
  expect(judge([], ["inBounds"]).warnings).toEqual([
    "Bug b1 was not tried: this code has no invariant noDebt.",
  ]);
});
