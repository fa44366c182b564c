import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeAbandoned, saveStream } from "../../../cli/files/save-stream.ts";
import { scratchFolder } from "../../support/cli.ts";

test("a stream that fails leaves the old file, and nothing else", async () => {
  const folder = scratchFolder();
  const path = join(folder, "table");
  writeFileSync(path, "old");
  async function* failing() {
    yield Buffer.from("new");
    throw new Error("cut off");
  }
  await expect(saveStream(path, failing())).rejects.toThrow("cut off");
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["table"], "old"]);
});

test("tidying a folder spares a file that is still being written", async () => {
  const folder = scratchFolder();
  async function* tidying() {
    yield Buffer.from("whole ");
    await expect.poll(() => readdirSync(folder)).toHaveLength(1);
    await removeAbandoned(folder);
    yield Buffer.from("file");
  }
  expect(await saveStream(join(folder, "table"), tidying())).toBe(10);
  expect(readFileSync(join(folder, "table"), "utf8")).toBe("whole file");
});
