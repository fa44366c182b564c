import type { AnyNode, Expression, Node, Statement } from "acorn";
import { ancestor, full } from "acorn-walk";
import { LONG_RUN_TURNS, STEPS } from "../../room/engine/pinned/loop-guard.ts";
import { calleeName, type Edit, insert, type Script } from "../../room/sandbox/script.ts";

/** The factory's variable that loops count down, and its parameter that is the `LoopMeter`. */
export const FUEL = "tickreelFuel";
export const METER = "tickreelMeter";

const TURNS = "tickreelTurns";
const RUN = "tickreelRun";

/** The rest of `Math` is pinned, and so computed in software. */
const CHEAP_MATH = "abs ceil clz32 floor fround imul max min round sign sqrt trunc".split(" ");

type Loop = Extract<Statement, { type: `${"For" | "ForIn" | "ForOf" | "While" | "DoWhile"}Statement` }>;

function spend(steps: number): string {
  return `(${FUEL} -= ${steps}) < 0 && (${FUEL} = ${METER}.refuel(${FUEL}))`;
}

function partsOf(...roots: (Node | null | undefined)[]): AnyNode[] {
  const parts: AnyNode[] = [];
  for (const root of roots) if (root) full(root, (part) => void parts.push(part));
  return parts;
}

function targetOf(node: AnyNode): AnyNode | undefined {
  if (node.type === "AssignmentExpression") return node.left;
  return node.type === "UpdateExpression" ? node.argument : undefined;
}

/** Whether a node may take far longer than arithmetic: a call, or a write to what may be a field. */
function isCostly(node: AnyNode): boolean {
  if (node.type !== "CallExpression")
    return node.type === "NewExpression" || targetOf(node)?.type === "MemberExpression";
  const { callee } = node;
  return !(
    callee.type === "MemberExpression" &&
    callee.object.type === "Identifier" &&
    callee.object.name === "Math" &&
    callee.property.type === "Identifier" &&
    CHEAP_MATH.includes(callee.property.name)
  );
}

/** Which way an expression steps the variable `name` by a constant: 1, -1, or 0 for neither. */
function directionOf(step: Expression, name: string): number {
  const target = targetOf(step);
  if (target?.type !== "Identifier" || target.name !== name) return 0;
  if (step.type === "UpdateExpression") return step.operator === "++" ? 1 : -1;
  if (step.type !== "AssignmentExpression" || step.right.type !== "Literal" || !step.right.value) return 0;
  return step.operator === "+=" ? 1 : step.operator === "-=" ? -1 : 0;
}

/** Whether a loop steps a counter towards a bound that it leaves alone, as `for (let i = 0; i < n; i++)` does. */
function isCounted(loop: Loop, parts: AnyNode[]): boolean {
  const test = "test" in loop ? loop.test : undefined;
  if (
    test?.type !== "BinaryExpression" ||
    test.left.type !== "Identifier" ||
    !/^[<>]=?$/.test(test.operator)
  ) {
    return false;
  }
  const named = partsOf(test).flatMap((part) => {
    if (part.type === "MemberExpression")
      return part.property.type === "Identifier" ? [part.property.name] : [];
    return part.type === "Identifier" ? [part.name] : [];
  });
  if (named.includes("length") || named.includes("size")) return false;
  const writes = parts.filter((part) => {
    const target = targetOf(part);
    return target?.type === "Identifier" && named.includes(target.name);
  });
  const skips = parts.some(({ type }) => type === "ContinueStatement");
  const body = loop.body.type === "BlockStatement" ? loop.body.body : [loop.body];
  const everyTurn = [
    "update" in loop && loop.update,
    ...body.map((statement) => !skips && statement.type === "ExpressionStatement" && statement.expression),
  ];
  const step = everyTurn.find((expression) => expression === writes[0]);
  const wanted = test.operator.startsWith("<") ? 1 : -1;
  return writes.length === 1 && !!step && directionOf(step, test.left.name) === wanted;
}

/** What goes before and after a range of the code. */
interface Wrapping {
  start: number;
  end: number;
  before: string;
  after: string;
}

function guardLoop(loop: Loop, ancestors: Node[]): Wrapping[] {
  const parts = partsOf(loop.body, "test" in loop ? loop.test : null, "update" in loop ? loop.update : null);
  const costly = parts.some(isCostly);
  const { start, end } = loop.body;
  const guard = `{${spend(costly ? STEPS.costlyTurn : STEPS.turn)};`;
  // A loop that yields goes on from tick to tick.
  if (isCounted(loop, parts) || parts.some(({ type }) => type === "YieldExpression")) {
    return [{ start, end, before: guard, after: "}" }];
  }
  const steps = costly ? STEPS.costlyOpenTurn : 0;
  const check = `++${TURNS} === ${LONG_RUN_TURNS} && (${TURNS} = 0, ${RUN} = ${METER}.longRun(${RUN}, ${steps}));`;
  const outermostLabel =
    ancestors[ancestors.findLastIndex((node) => node !== loop && node.type !== "LabeledStatement") + 1];
  return [
    {
      start: outermostLabel?.start ?? loop.start,
      end: loop.end,
      before: `{let ${TURNS} = 0, ${RUN};`,
      after: "}",
    },
    { start, end, before: guard + check, after: "}" },
  ];
}

/** A function written as an argument is the body of a loop in `some`, `map` and their kin, so its calls count too. */
function guardCallback(argument: AnyNode): Wrapping[] {
  if (argument.type !== "ArrowFunctionExpression" && argument.type !== "FunctionExpression") return [];
  const { start, end, type } = argument.body;
  return type === "BlockStatement"
    ? [{ start: start + 1, end: end - 1, before: `${spend(STEPS.callback)};`, after: "" }]
    : [{ start, end, before: `(${spend(STEPS.callback)}, `, after: ")" }];
}

/** Makes every loop of a script count its turns, for the engine's `LoopGuard`. No row of the script moves. */
export function guardLoops(script: Script): Script {
  const wrappings: Wrapping[] = [];
  const onLoop = (loop: Loop, _state: unknown, ancestors: Node[]): void =>
    void wrappings.push(...guardLoop(loop, ancestors));
  ancestor(script.program, {
    ForStatement: onLoop,
    ForInStatement: onLoop,
    ForOfStatement: onLoop,
    WhileStatement: onLoop,
    DoWhileStatement: onLoop,
    CallExpression(call) {
      if (!calleeName(call)) wrappings.push(...call.arguments.flatMap(guardCallback));
    },
  });
  // The walk goes from the inside out, so of two wrappings of one range, the later is the outer.
  const outerFirst = wrappings.reverse().sort((a, b) => a.start - b.start || b.end - a.end);
  const closings: Edit[] = outerFirst.toReversed().map(({ end, after }) => insert(end, after));
  return script.edit([...closings, ...outerFirst.map(({ start, before }) => insert(start, before))]);
}
