import { expect, test } from "vitest";
import { findSameBug, isSameBug } from "../../../room/replay/same-bug.ts";

const fault = (message, line = 10, build = "a") => ({
  kind: "fault",
  system: "move",
  file: "game.ts",
  message,
  line,
  build,
});
const reading = (name) => `Cannot read properties of undefined (reading '${name}')`;

test.each([
  ["car 3 left the track at 1.5e3", "car 71 left the track at -0.25", true],
  ['no item "axe" in {"bag":[1]}', 'no item "long bow" in {"belt":[]}', true],
  ["ann has no seat", "bob has no seat", true],
  ["no seat is free", "the deck is empty", false],
  [reading("x"), reading("x"), true],
  [reading("x"), reading("y"), false],
  [reading("3"), reading("14"), true],
  ["car.steer is not a function", "car.brake is not a function", false],
])("on two builds, %s and %s are one bug: %s", (a, b, expected) => {
  expect(isSameBug(fault(a), fault(b, 44, "b"))).toBe(expected);
});

test("within a build, one line is one bug whatever it says, and two lines are two unless they say the same", () => {
  expect(isSameBug(fault("apples"), fault("pears"))).toBe(true);
  expect(isSameBug(fault("bad item 1"), fault("bad slot 1", 20))).toBe(false);
  expect(isSameBug(fault("bad item 1"), fault("bad item 2", 20))).toBe(true);
});

test("of two bugs that share words, a failure on a later build is the nearer one", () => {
  const known = [fault("bad item 1"), fault("bad slot 1", 20)];
  expect(findSameBug(known, fault("bad slot 9", 10, "b"))).toBe(known[1]);
  expect(findSameBug(known, { ...fault("bad slot 9", 20), system: "aim" })).toBeUndefined();
});
