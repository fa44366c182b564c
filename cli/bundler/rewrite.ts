import { type Node, type Position, parse, type Statement } from "acorn";
import { simple } from "acorn-walk";

/** The factory's variable that loops count down, and its parameter that refills it. */
export const FUEL = "tickreelFuel";
export const REFUEL = "tickreelRefuel";

const GUARD = `if (--${FUEL} < 0) ${FUEL} = ${REFUEL}();`;

interface Edit {
  start: number;
  end: number;
  at: Position;
  text: string;
}

export interface Rewritten {
  code: string;
  /** Where a column of the bundle is now. Rows, which count from 0, stay as they were. */
  columnOf(row: number, column: number): number;
}

function locationOf(node: Pick<Node, "loc">): NonNullable<Node["loc"]> {
  // The parser is asked for locations.
  return node.loc as NonNullable<Node["loc"]>;
}

function guardLoop({ body }: { body: Statement }): Edit[] {
  const { start, end } = locationOf(body);
  if (body.type === "BlockStatement")
    return [{ start: body.start + 1, end: body.start + 1, at: start, text: GUARD }];
  return [
    { start: body.start, end: body.start, at: start, text: `{${GUARD}` },
    { start: body.end, end: body.end, at: end, text: "}" },
  ];
}

/**
 * Puts a guard into every loop of a bundle, and takes out the paths that esbuild writes above each module and
 * around CommonJS ones, since they depend on where the folder is.
 */
export function rewrite(code: string, paths: Set<string>): Rewritten {
  const edits: Edit[] = [];
  const onLoop = (loop: { body: Statement }): void => void edits.push(...guardLoop(loop));
  const program = parse(code, {
    ecmaVersion: "latest",
    // For its strict mode.
    sourceType: "module",
    locations: true,
    onComment(isBlock, _text, start, end, at) {
      if (!isBlock && at) edits.push({ start, end, at, text: "" });
    },
  });
  simple(program, {
    ForStatement: onLoop,
    ForInStatement: onLoop,
    ForOfStatement: onLoop,
    WhileStatement: onLoop,
    DoWhileStatement: onLoop,
    Property({ key, method }) {
      if (!method || key.type !== "Literal" || !paths.has(String(key.value))) return;
      edits.push({ start: key.start, end: key.end, at: locationOf(key).start, text: "module" });
    },
  });
  edits.sort((a, b) => a.start - b.start);

  const byRow = new Map<number, Edit[]>();
  let result = "";
  let copied = 0;
  for (const edit of edits) {
    result += code.slice(copied, edit.start) + edit.text;
    copied = edit.end;
    byRow.set(edit.at.line - 1, [...(byRow.get(edit.at.line - 1) ?? []), edit]);
  }
  return {
    code: result + code.slice(copied),
    columnOf: (row, column) =>
      (byRow.get(row) ?? [])
        .filter(({ at }) => at.column < column)
        .reduce((moved, { start, end, text }) => moved + text.length - (end - start), column),
  };
}
