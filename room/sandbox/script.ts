import { type AnyNode, type Comment, type Identifier, type Program, parse, type Statement } from "acorn";
import { analyze, type Reference, type Scope, type ScopeManager, type Variable } from "eslint-scope";

/** Where the bundle's code came from, from `offset` until the next origin. */
export interface Origin {
  offset: number;
  /** Relative to the game's folder. */
  file: string;
  /** From 1. */
  line: number;
  /** From 0. */
  column: number;
}

/** Replaces the text from `start` to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function replace({ start, end }: { start: number; end: number }, text: string): Edit {
  return { start, end, text };
}

/** The identifier of a reference, as the parser made it. */
export function identifierOf({ identifier }: Pick<Reference, "identifier">): Identifier {
  // eslint-scope hands back acorn's own nodes, under ESTree's types.
  return identifier as Identifier;
}

/** The name of the function that a node calls, if it calls one by a plain name. */
export function calleeName(node: AnyNode | null | undefined): string | undefined {
  return node?.type === "CallExpression" && node.callee.type === "Identifier" ? node.callee.name : undefined;
}

/** A bundle's JavaScript, which remembers through every edit where each part was written. It is parsed on demand. */
export class Script {
  readonly code: string;
  /** In order of offset. */
  readonly origins: readonly Origin[];
  #parsed: { program: Program; comments: Comment[] } | undefined;
  #scopes: ScopeManager | undefined;
  #variables: Map<Identifier, Variable> | undefined;

  constructor(code: string, origins: readonly Origin[]) {
    this.code = code;
    this.origins = origins;
  }

  get program(): Program {
    return this.#parse().program;
  }

  get comments(): Comment[] {
    return this.#parse().comments;
  }

  /** Outer scopes come before those inside them. */
  get scopes(): Scope[] {
    // eslint-scope takes any ESTree, and only its types want their own.
    this.#scopes ??= analyze(this.program as never, { ecmaVersion: 2022, sourceType: "module" });
    return this.#scopes.scopes;
  }

  /** The scope of the function in which esbuild puts the top level of every module. */
  get moduleScope(): Scope {
    const scope = this.scopes.find(({ type }) => type === "function");
    if (!scope) throw new Error("the bundle is not wrapped in a function");
    return scope;
  }

  /** The top-level statements of every module. */
  get statements(): Statement[] {
    return Object(this.moduleScope.block).body.body;
  }

  /** The variable that an identifier refers to, unless it is a global. */
  variableOf(identifier: Identifier): Variable | undefined {
    this.#variables ??= new Map(
      this.scopes
        .flatMap(({ references }) => references)
        .flatMap((reference) => (reference.resolved ? [[identifierOf(reference), reference.resolved]] : [])),
    );
    return this.#variables.get(identifier);
  }

  originAt(offset: number): Origin | undefined {
    let after = this.origins.length;
    for (let before = 0; before < after; ) {
      const middle = (before + after) >>> 1;
      if ((this.origins[middle]?.offset ?? 0) <= offset) before = middle + 1;
      else after = middle;
    }
    return this.origins[after - 1];
  }

  /** Such as "game.ts:12: ", to start a message with. */
  placeOf(offset: number): string {
    const origin = this.originAt(offset);
    return origin ? `${origin.file}:${origin.line}: ` : "";
  }

  /** Edits at one place apply in the order given. One that lies inside a replaced range is dropped. */
  edit(edits: readonly Edit[]): Script {
    const origins: Origin[] = [];
    let code = "";
    let copied = 0;
    let next = 0;
    const copyTo = (end: number): void => {
      for (let origin = this.origins[next]; origin && origin.offset < end; origin = this.origins[++next]) {
        // What follows a cut came from the last origin inside it.
        const offset = code.length + Math.max(0, origin.offset - copied);
        if (origins.at(-1)?.offset === offset) origins.pop();
        origins.push({ ...origin, offset });
      }
      code += this.code.slice(copied, end);
    };
    for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
      if (start < copied) continue;
      copyTo(start);
      const origin = this.origins[next];
      if (origin?.offset === start && text !== "") origins.push({ ...origin, offset: code.length });
      code += text;
      copied = end;
    }
    copyTo(this.code.length);
    return new Script(code, origins);
  }

  #parse(): { program: Program; comments: Comment[] } {
    if (this.#parsed) return this.#parsed;
    const comments: Comment[] = [];
    // As a module, for its strict mode.
    const options = {
      ecmaVersion: "latest",
      sourceType: "module",
      ranges: true,
      onComment: comments,
    } as const;
    this.#parsed = { program: parse(this.code, options), comments };
    return this.#parsed;
  }
}
