import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { InputCue } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import { tickSchema } from "../../room/abi/entry.ts";
import { readInput } from "../../room/engine/input.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { parseAs } from "../../room/parse.ts";

const EXAMPLE = '{"tick": 1, "player": "a", "input": {"type": "jump"}}';

const lineSchema = z.object(
  {
    tick: tickSchema.min(1, "expected 1 or more, since tick 0 is setup"),
    player: z.string().min(1),
    input: z.looseObject({}),
  },
  `expected one object on each line, such as ${EXAMPLE}`,
);

function parseLine(line: string, description: Description): InputCue {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch (error) {
    throw new Error(`the line is not JSON (${messageOf(error)}); expected one such as ${EXAMPLE}`);
  }
  const { tick, player, input } = parseAs(lineSchema, json, "invalid-input", "the line");
  return { tick, type: "input", player, input: readInput(description, input) };
}

/** The inputs of a script in JSON Lines, by tick. Those of one tick keep the order of their lines. */
export async function readInputScript(path: string, description: Description): Promise<InputCue[]> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === "ENOENT") throw new TickreelError("not-found", `there is no file ${path}`, { cause });
    throw new TickreelError("invalid-input", `${path} cannot be read: ${cause.message}`, { cause });
  });
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new TickreelError("invalid-input", `${path} is not UTF-8 text; save it as UTF-8`, { cause });
  }
  const cues = text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : [parseLine(line.trim(), description)];
    } catch (cause) {
      throw new TickreelError("invalid-input", `${path}, line ${index + 1}: ${messageOf(cause)}`, { cause });
    }
  });
  return cues.sort((a, b) => a.tick - b.tick);
}
