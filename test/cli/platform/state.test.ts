import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { claimState } from "../../../cli/platform/claim.ts";
import { notesOf, ownerTokenOf } from "../../../cli/platform/state.ts";
import { scratchFolder } from "../../support/cli.ts";
import { freePort } from "../../support/free-port.ts";

test("a token that was written by hand stays, and still gets the local rules", async () => {
  const state = scratchFolder();
  const file = join(notesOf(state), ".dev.vars");
  mkdirSync(notesOf(state));
  writeFileSync(file, "TICKREEL_TOKEN=mine");
  expect(await ownerTokenOf(state)).toBe("mine");
  expect(parseEnv(readFileSync(file, "utf8"))).toEqual({ TICKREEL_TOKEN: "mine", TICKREEL_ACCESS: "local" });
});

test("a dev whose process lingers, but which no longer listens, is waited out", async () => {
  const state = scratchFolder();
  const killed = await claimState(state);
  await killed.announce({ url: `http://127.0.0.1:${await freePort()}` });
  setTimeout(killed.release, 200);
  const next = await claimState(state);
  expect(next).not.toHaveProperty("url");
  await next.release();
});
