import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("a game's types are inferred from its declaration, and wrong uses fail to compile", () => {
  const { stdout, status } = spawnSync("npx", ["tsc", "-p", "test/fixtures/types"], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
