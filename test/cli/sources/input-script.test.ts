import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readInputScript } from "../../../cli/sources/input-script.ts";
import hopper from "../../fixtures/games/hopper/game.ts";
import { scratchFolder } from "../../support/cli.ts";
import { loadPlain } from "../../support/engine.ts";

function read(contents) {
  const path = join(scratchFolder(), "inputs.jsonl");
  writeFileSync(path, contents);
  return readInputScript(path, loadPlain(hopper).describe());
}

const lines = [
  '{"tick": 2, "player": "zoë", "input": {"type": "move", "dx": -0}}',
  '{"tick": 2, "player": "b", "input": {"type": "jump"}}',
  '{"tick": 10, "player": "b", "input": {"type": "move"}}',
];

test.each([
  ["a clean script", `${lines.join("\n")}\n`],
  ["a BOM and CRLF", `\ufeff${lines.join("\r\n")}\r\n`],
  ["blank and padded lines", `\n  ${lines.join(" \n\t\n")}`],
  ["lines out of tick order", [lines[2], lines[0], lines[1]].join("\n")],
  ["two files joined, each with a BOM", `\ufeff${lines[0]}\n\ufeff${lines[1]}\n${lines[2]}`],
])("reads %s", async (_, text) => {
  expect(await read(text)).toEqual([
    { tick: 2, type: "input", player: "zoë", input: { type: "move", dx: -0 } },
    { tick: 2, type: "input", player: "b", input: { type: "jump" } },
    { tick: 10, type: "input", player: "b", input: { type: "move", dx: 0 } },
  ]);
});

test.each([
  ['{"tick": 3,', "not JSON"],
  ["[]", "one object on each line"],
  ['{"tick": 0, "player": "a", "input": {"type": "jump"}}', "tick 0 is setup"],
  ['{"tick": 1.5, "player": "a", "input": {"type": "jump"}}', "at tick"],
  ['{"tick": 3, "input": {"type": "jump"}}', "at player"],
  ['{"tick": 3, "player": "a", "input": {"type": "fly"}}', "move, jump, win"],
  ['{"tick": 3, "player": "a", "input": {"type": "move", "dx": 2}}', "move.dx"],
])("names the line of %s", async (bad, words) => {
  await expect(read(`${lines[0]}\r\n\r\n${bad}`)).rejects.toMatchObject({
    code: "invalid-input",
    message: expect.stringMatching(new RegExp(`line 3: .*${words}`)),
  });
});

test("refuses another encoding, rather than misread a name", async () => {
  await expect(read(Buffer.from(lines[0], "latin1"))).rejects.toThrow("save it as UTF-8");
  await expect(read(Buffer.from(`\ufeff${lines[0]}`, "utf16le"))).rejects.toThrow("save it as UTF-8");
});

test("names a script that is missing, or is a folder", async () => {
  await expect(readInputScript("no such.jsonl", { inputs: {} })).rejects.toMatchObject({
    code: "not-found",
    message: "there is no file no such.jsonl",
  });
  await expect(readInputScript("test", { inputs: {} })).rejects.toThrow("test cannot be read");
});
