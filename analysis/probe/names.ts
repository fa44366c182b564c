/* Finds what the author's names are called in a build's code, where all modules share one scope. */

import type { Identifier } from "acorn";
import { simple } from "acorn-walk";
import type { Scope, Variable } from "eslint-scope";
import { SCOPE_NAMES } from "../../room/engine/pinned/linkage.ts";
import { declarationsOf, IDENTIFIER, type Reader, writtenName } from "../../room/sandbox/as-written.ts";
import { identifierOf, type Script } from "../../room/sandbox/script.ts";
import type { FreeName } from "./expression.ts";

/** What every JavaScript engine has, besides what a build pins. */
const GLOBALS = new Set<string>([
  ...SCOPE_NAMES,
  ..."undefined NaN Infinity isNaN isFinite parseInt parseFloat JSON Reflect Symbol Proxy Promise".split(" "),
  ..."Object Array String Number Boolean BigInt RegExp Map Set WeakMap WeakSet Error TypeError RangeError".split(
    " ",
  ),
  ..."ArrayBuffer DataView Int8Array Int16Array Int32Array Uint8Array Uint16Array Uint32Array".split(" "),
  ..."Float32Array Float64Array BigInt64Array BigUint64Array encodeURIComponent decodeURIComponent".split(
    " ",
  ),
]);

/** These stand where the author wrote something else. */
const BUNDLERS_OWN = /^(__|import_|init_|require_)/;

/** What a name of an expression becomes, up to the offset `end`; or the line that declares it, if that has yet to run. */
export type Meaning = { code: string; end: number } | { declaredAt: number | undefined };

/** The names that one file of a build can use. */
export class Names {
  readonly #script: Script;
  readonly #read: Reader;
  /** By file, the code for each of its top-level names. */
  readonly #declared = new Map<string, Map<string, string>>();
  /** The code for each top-level name of the probed file, be it its own or imported. */
  readonly #ofFile: Map<string, string>;
  /** Likewise for the members of each `import * as`. */
  readonly #namespaces = new Map<string, Map<string, string>>();

  constructor(script: Script, read: Reader, file: string) {
    this.#script = script;
    this.#read = read;
    const variables = script.moduleScope.variables.filter(({ name }) => !BUNDLERS_OWN.test(name));
    for (const variable of variables) {
      const home = this.#fileOf(variable);
      if (home)
        this.#declared.set(
          home,
          (this.#declared.get(home) ?? new Map()).set(this.#nameOf(variable), variable.name),
        );
    }
    this.#ofFile = new Map(this.#declared.get(file));
    for (const variable of variables) {
      const uses = variable.references.filter((reference) => reference.isRead()).map(identifierOf);
      for (const use of uses) this.#noteUse(file, use, variable.name, this.#fileOf(variable));
    }
    simple(script.program, {
      // An import from a CommonJS module becomes a property.
      MemberExpression: ({ object, property, computed }) => {
        if (computed || object.type !== "Identifier" || property.type !== "Identifier") return;
        if (object.name.startsWith("import_"))
          this.#noteUse(file, property, `${object.name}.${property.name}`);
      },
    });
  }

  /** The names to suggest at an offset, innermost first. */
  inScope(offset: number): string[] {
    const locals = this.#localsAt(offset).filter((variable) => variable.defs.length > 0);
    const names = [...locals.map((variable) => this.#nameOf(variable)), ...this.#ofFile.keys()];
    return [...new Set(names)].filter((name) => !/^tickreel|_(default|exports)\d*$/.test(name));
  }

  /** What a name means at an offset, if anything. */
  meaningAt(offset: number, { node, member }: FreeName): Meaning | undefined {
    const locals = this.#localsAt(offset);
    const local = locals.find((variable) => this.#nameOf(variable) === node.name);
    if (local) return this.#unready(local, offset) ?? { code: local.name, end: node.end };
    const namespace = member && this.#namespaces.get(node.name);
    const last = namespace ? member : node;
    const code = namespace ? namespace.get(last.name) : this.#topLevel(node.name);
    // A local variable may have taken the name that the bundle has for it.
    if (!code || locals.some(({ name }) => name === code)) return undefined;
    const variable = this.#script.moduleScope.variables.find(({ name }) => name === code);
    return (variable && this.#unready(variable, offset)) ?? { code, end: last.end };
  }

  /** Learns what an import is called from a place where the file uses it. `home` is the file that declares it. */
  #noteUse(file: string, use: Identifier, code: string, home = ""): void {
    const source = this.#script.originAt(use.start)?.file === file ? this.#read(use) : undefined;
    const [written] = IDENTIFIER.exec(source?.after ?? "") ?? [];
    if (!source || !written) return;
    const [, namespace] = /([\p{ID_Continue}$]+)\.$/u.exec(source.before) ?? [];
    if (namespace) {
      const members = this.#namespaces.get(namespace) ?? new Map(this.#declared.get(home));
      this.#namespaces.set(namespace, members.set(written, code));
    } else if (!this.#ofFile.has(written)) this.#ofFile.set(written, code);
  }

  /** A name that the file lacks may be one that just one other file declares. */
  #topLevel(name: string): string | undefined {
    const elsewhere = [...this.#declared.values()].flatMap((names) => names.get(name) ?? []);
    return (
      this.#ofFile.get(name) ?? (GLOBALS.has(name) ? name : elsewhere.length === 1 ? elsewhere[0] : undefined)
    );
  }

  #fileOf(variable: Variable): string | undefined {
    const [declaration] = declarationsOf(variable);
    return declaration && this.#script.originAt(declaration.start)?.file;
  }

  #nameOf(variable: Variable): string {
    return writtenName(variable, this.#read) ?? variable.name;
  }

  /** Innermost first. */
  #scopesAt(offset: number): Scope[] {
    return this.#script.scopes
      .filter(({ block: { range: [start, end] = [0, 0] } }) => start < offset && offset < end)
      .reverse();
  }

  #localsAt(offset: number): Variable[] {
    const scopes = this.#scopesAt(offset);
    return scopes.slice(0, scopes.indexOf(this.#script.moduleScope)).flatMap(({ variables }) => variables);
  }

  /** The declaration of a variable that is sure to have no value yet. Inside another function, it may well have one. */
  #unready({ defs: [definition], scope }: Variable, offset: number): Meaning | undefined {
    const [start, end] = (definition?.type === "Variable" && definition.node.range) || [0, 0];
    if (end <= offset) return undefined;
    if (this.#scopesAt(offset)[0]?.variableScope !== scope.variableScope) return undefined;
    return { declaredAt: this.#script.originAt(start)?.line };
  }
}
