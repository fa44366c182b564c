import type { AnyNode, AssignmentProperty, Identifier, Property } from "acorn";
import { findNodeAt } from "acorn-walk";
import type { Variable } from "eslint-scope";
import { declarationsOf } from "../../../room/sandbox/as-written.ts";
import { replace, Script } from "../../../room/sandbox/script.ts";
import {
  constantValueOf,
  contains,
  isDeclaredIn,
  isFunction,
  keyOf,
  type Range,
  rangeOf,
  startOf,
  unfrozen,
} from "./literals.ts";
import { type Unit, type Use, unitsOf } from "./uses.ts";

/*
 * Tree-shaking for code that players get. A bundler keeps any declaration that calls a function, in case the call has
 * an effect, and `const WORDS = "…".split(" ")` would ship. This keeps one only if it may change something that does ship.
 */

const PRIMITIVES = ["Literal", "UnaryExpression", "BinaryExpression", "TemplateLiteral"];

/** What a top-level variable holds, as far as its declaration shows. */
function contentOf(variable: Variable): "function" | "primitive" | "object" {
  const value = constantValueOf(variable);
  if (variable.defs[0]?.type === "FunctionName" || (value && isFunction(value))) return "function";
  return value && PRIMITIVES.includes(value.type) ? "primitive" : "object";
}

function has(node: AnyNode, type: AnyNode["type"]): boolean {
  return findNodeAt(node, undefined, undefined, type) !== undefined;
}

/** What is left of a script once only one variable's value is needed. */
export class Shaken {
  readonly units: Unit[];
  readonly kept = new Set<Unit>();
  /** The variables that the kept statements declare. */
  readonly live = new Set<Variable>();
  /** Those given, and the properties of top-level objects that nothing reads. */
  readonly cuts: Range[];
  readonly #script: Script;
  readonly #declaring = new Map<Variable, Unit[]>();
  readonly #root: Identifier;
  readonly #inert: ReadonlySet<Variable>;
  #shaken: Script | undefined;

  /**
   * `plain` variables hold no code. A statement that only reads an `inert` one of them, or hands it on, is taken to
   * leave it as it is.
   */
  constructor(
    script: Script,
    rootName: Identifier,
    cuts: Range[],
    plain: ReadonlySet<Variable>,
    inert: ReadonlySet<Variable>,
  ) {
    const root = script.variableOf(rootName);
    this.#script = script;
    this.#root = rootName;
    this.#inert = inert;
    this.cuts = [...cuts];
    this.units = unitsOf(script);
    for (const unit of this.units) {
      for (const variable of unit.declares) this.#declaring.set(variable, [...this.#unitsOf(variable), unit]);
    }
    for (let added = cuts; ; this.cuts.push(...added)) {
      for (const unit of this.units) {
        const inside = added.filter((cut) => contains(unit.statement, cut));
        if (inside.length > 0)
          unit.uses = unit.uses.filter(({ node }) => !inside.some((cut) => contains(cut, node)));
      }
      this.kept.clear();
      this.live.clear();
      this.#keep(this.#unitsOf(root));
      this.#keepSideEffects(this.#usedAfterLoad(root, plain));
      added = [...this.#unusedBindings(root), ...this.#unreadProperties(root)].filter(
        (range) => !this.cuts.some((cut) => contains(cut, range)),
      );
      if (added.length === 0) break;
    }
  }

  /** What is left, with the root as its default export. */
  get script(): Script {
    if (this.#shaken) return this.#shaken;
    const { code, origins, statements } = this.#script;
    const dropped = this.units.filter((unit) => !this.kept.has(unit)).map(({ statement }) => statement);
    // Of ranges that start together, the outer goes first.
    const removed = [...dropped, ...this.cuts]
      .sort((a, b) => b.end - a.end)
      .map((range) => replace(range, ""));
    const exports = statements
      .slice(-1)
      .map((last) => replace(last, `return { default: ${this.#root.name} };`));
    // An origin on a line's indentation may be the statement's, or be carried over from the file before.
    const tokens = origins.filter(({ offset }) => this.ships(offset) && code[offset]?.trim());
    const files = new Set(tokens.map(({ file }) => file));
    const left = origins.filter(
      ({ offset, file }) =>
        files.has(file) && this.ships(offset + code.slice(offset, offset + 200).search(/\S/)),
    );
    this.#shaken = new Script(code, left).edit([...removed, ...exports]);
    return this.#shaken;
  }

  /** All that the kept code uses. */
  get uses(): Use[] {
    return [...this.kept].flatMap(({ uses }) => uses);
  }

  /** Whether the code at this offset is left. */
  ships(offset: number): boolean {
    const { units, kept, cuts } = this;
    let after = units.length;
    for (let before = 0; before < after; ) {
      const middle = (before + after) >>> 1;
      if ((units[middle]?.statement.end ?? 0) <= offset) before = middle + 1;
      else after = middle;
    }
    const [unit, at] = [units[after], { start: offset, end: offset + 1 }];
    return !!unit && kept.has(unit) && contains(unit.statement, at) && !cuts.some((cut) => contains(cut, at));
  }

  #unitsOf(variable: Variable | undefined): Unit[] {
    return (variable && this.#declaring.get(variable)) ?? [];
  }

  #keep(units: Unit[]): void {
    const waiting = [...units];
    for (let unit = waiting.pop(); unit; unit = waiting.pop()) {
      if (this.kept.has(unit)) continue;
      this.kept.add(unit);
      for (const variable of unit.declares) this.live.add(variable);
      for (const { variable } of unit.uses) waiting.push(...this.#unitsOf(variable));
    }
  }

  /** The variables that the root's functions may reach in play. What only went into making plain data is not among them. */
  #usedAfterLoad(root: Variable | undefined, plain: ReadonlySet<Variable>): Set<Variable | undefined> {
    const reached = new Set([root]);
    for (const variable of reached) {
      if (variable && plain.has(variable)) continue;
      for (const unit of this.#unitsOf(variable)) for (const use of unit.uses) reached.add(use.variable);
    }
    return reached;
  }

  #keepSideEffects(usedAfterLoad: Set<Variable | undefined>): void {
    const effects = this.units.map((unit) => ({ unit, ...this.#reachedAtLoad(unit) }));
    for (let size = -1; size < this.kept.size; ) {
      size = this.kept.size;
      for (const { unit, uses, changesGiven, closureChangers } of effects) {
        // No comparison of two loads can see into a closure.
        const changesClosure = ({ kind, node, parts, variable }: Use): boolean =>
          kind === "call" &&
          closureChangers.includes(parts[0]?.at(-1) ?? node.name) &&
          this.#unitsOf(variable).some(({ declares }) =>
            declares.some((one) => usedAfterLoad.has(one) && contentOf(one) === "object"),
          );
        const mayChange = (use: Use): boolean =>
          this.#mayChangeKept(unit, use, changesGiven) || changesClosure(use);
        if (!this.kept.has(unit) && uses.some(mayChange)) this.#keep([unit]);
      }
    }
  }

  /** What a statement does as it runs, in the functions that it calls too. */
  #reachedAtLoad(unit: Unit): Pick<Unit, "uses" | "changesGiven" | "closureChangers"> {
    const uses = new Set(unit.uses.filter(({ atLoad }) => atLoad));
    const called = new Set<Variable | undefined>();
    const closureChangers: string[] = [];
    const { statement } = unit;
    const values =
      statement.type === "VariableDeclaration" ? statement.declarations.map(({ init }) => init) : [];
    let changesGiven = unit.changesGiven && values.some((value) => value?.type === "CallExpression");
    for (const { kind, variable } of uses) {
      if (kind !== "call" || called.has(variable)) continue;
      called.add(variable);
      for (const callee of this.#unitsOf(variable)) {
        changesGiven ||= callee.changesGiven;
        closureChangers.push(...callee.closureChangers);
        for (const use of callee.uses) uses.add(use);
      }
    }
    return { uses: [...uses], changesGiven, closureChangers };
  }

  #mayChangeKept(unit: Unit, { variable, kind }: Use, changesGiven: boolean): boolean {
    if (!variable) return kind === "change";
    const whole = this.#liveWholeOf(variable);
    if (!whole) return false;
    if (kind === "change") return true;
    if (this.#inert.has(whole)) return false;
    // A statement that declares nothing is there for its effect, so whatever it can reach, it may change.
    const isBare = unit.declares.length === 0;
    const content = contentOf(variable);
    return content === "object"
      ? isBare || changesGiven
      : content === "function" && isBare && kind === "read";
  }

  /** The variable, if it is live. For `row` after `const row = GRID[0]`, it may be `GRID`. */
  #liveWholeOf(variable: Variable): Variable | undefined {
    if (this.live.has(variable)) return variable;
    let value = constantValueOf(variable);
    while (value?.type === "MemberExpression") value = value.object;
    const whole = value?.type === "Identifier" ? this.#script.variableOf(value) : undefined;
    const declared = whole && declarationsOf(whole)[0];
    return declared && declared.start < startOf(variable) ? this.#liveWholeOf(whole) : undefined;
  }

  /** Of `const { speed, answer } = RULES`, the names that nothing uses. Such a statement reads only the others. */
  #unusedBindings(root: Variable | undefined): Range[] {
    const used = new Set([root, ...this.uses.map(({ variable }) => variable)]);
    return [...this.kept].flatMap(({ statement, declares, uses }) => {
      const [only, ...others] = statement.type === "VariableDeclaration" ? statement.declarations : [];
      if (only?.id.type !== "ObjectPattern" || others.length > 0) return [];
      const named = only.id.properties.filter(
        (part): part is AssignmentProperty => keyOf(part) !== undefined,
      );
      if (named.length < only.id.properties.length) return [];
      const unused = named.filter(
        (part) => !declares.some((one) => isDeclaredIn(part, one) && used.has(one)),
      );
      const left = new Set(named.filter((part) => !unused.includes(part)).map(keyOf));
      if (left.size === 0) return [];
      for (const variable of declares)
        if (unused.some((part) => isDeclaredIn(part, variable))) this.live.delete(variable);
      const source = uses.find(({ node }) => node.start === only.init?.start);
      if (source?.parts.every((path) => path.length > 0) && source.parts.length > 1)
        source.parts = source.parts.filter((path) => left.has(path.at(-1)));
      return unused.map((part) => rangeOf(this.#script, part));
    });
  }

  /** Of a constant such as `{ speed: 4, answer: "…" }`, which is only ever read by name, the other properties. */
  #unreadProperties(root: Variable | undefined): Range[] {
    const read = new Map<Variable | undefined, Use["parts"]>([[root, [[]]]]);
    for (const { variable, parts } of this.uses) {
      if (!read.has(variable)) read.set(variable, []);
      read.get(variable)?.push(...parts);
    }
    return [...this.live].flatMap((variable) =>
      this.#unreadIn(constantValueOf(variable), read.get(variable)),
    );
  }

  #unreadIn(value: AnyNode | undefined, parts: Use["parts"] | undefined): Range[] {
    const literal = unfrozen(this.#script, value);
    if (literal?.type !== "ObjectExpression" || !parts) return [];
    const names = new Set(parts.map(([name]) => name));
    const named = literal.properties.filter((part): part is Property => keyOf(part) !== undefined);
    const read = named.filter((part) => names.has(keyOf(part)));
    // Through `this`, or a method that it inherits, any property may be reached.
    const isOpen = new Set(read.map(keyOf)).size < names.size || read.some((part) => this.#usesThis(part));
    if (isOpen) return [];
    return named.flatMap((part) => {
      const inner = parts.filter(([name]) => name === keyOf(part)).map((path) => path.slice(1));
      return inner.length > 0 ? this.#unreadIn(part.value, inner) : rangeOf(this.#script, part);
    });
  }

  #usesThis({ value }: Property): boolean {
    const declared = value.type === "Identifier" ? this.#unitsOf(this.#script.variableOf(value)) : [];
    const functions = declared.filter(({ declares: [it] }) => it && contentOf(it) === "function");
    return [value, ...functions.map(({ statement }) => statement)].some((node) =>
      has(node, "ThisExpression"),
    );
  }
}
