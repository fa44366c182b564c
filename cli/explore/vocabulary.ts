import { extname } from "node:path";
import { type Node, parse } from "acorn";
import { full } from "acorn-walk";
import { type Loader, transform } from "esbuild";
import type { Vocabulary } from "../../analysis/explore/random-input.ts";
import { PARTS } from "../../room/engine/declaration.ts";
import type { Build } from "../../room/sandbox/build.ts";

const LOADERS: Record<string, Loader> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".js": "js",
  ".mjs": "js",
  ".cjs": "js",
  ".json": "json",
};
const MAX_WORD_LENGTH = 64;
/** A string this short may be a list of keys to press, so its letters are words too. */
const MAX_SPELLED_LENGTH = 24;

async function parseFile(path: string, text: string): Promise<Node | undefined> {
  const loader = LOADERS[extname(path)];
  if (!loader || /^view\./.test(path)) return undefined;
  const { code } = await transform(text, { loader, format: "esm", target: "es2022" });
  return parse(code, { ecmaVersion: "latest", sourceType: "module" });
}

function keysIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) => (key === "default" ? [] : [key, ...keysIn(part)]));
}

/** The strings, keys and numbers in a game's own code, among which are those that it compares its inputs with. */
export async function vocabularyOf({ source, info }: Build): Promise<Vocabulary> {
  const [strings, keys, numbers] = [new Set<string>(), new Set<string>(), new Set<number>()];
  for (const [path, text] of Object.entries(source?.files ?? {})) {
    const program = await parseFile(path, text);
    if (!program) continue;
    full(program, (node) => {
      if (node.type === "Literal" && typeof node.value === "string") strings.add(node.value);
      if (node.type === "Literal" && typeof node.value === "number")
        numbers.add(node.value).add(-node.value + 0);
      if (node.type !== "Property" || node.computed) return;
      if (node.key.type === "Identifier") keys.add(node.key.name);
      if (node.key.type === "Literal") strings.add(String(node.key.value));
    });
  }
  // The declaration's own keys are seldom values, so they are there once, and the other words several times.
  const { description } = info;
  const declared = new Set([
    ...PARTS,
    ...keysIn(description),
    ...description.systems,
    ...description.invariants,
  ]);
  const words = [...new Set([...strings, ...keys])].filter(({ length }) => length <= MAX_WORD_LENGTH);
  const likely = words.filter((word) => !declared.has(word));
  const spelled = [...strings].filter((word) => word.length <= MAX_SPELLED_LENGTH && !declared.has(word));
  const parts = new Set(
    spelled.flatMap((word) => [...word]).concat(likely.flatMap((word) => word.split(/[\s,]+/))),
  );
  return { words: [...words, ...likely, ...likely, ...parts], numbers: [...numbers] };
}
