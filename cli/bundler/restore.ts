import type { AnyNode, CallExpression, Identifier } from "acorn";
import { ancestor, simple } from "acorn-walk";
import type { Scope, Variable } from "eslint-scope";
import {
  declarationsOf,
  IDENTIFIER,
  type Reader,
  type Sources,
  sourceReader,
  writtenName,
} from "../../room/sandbox/as-written.ts";
import { calleeName, type Edit, identifierOf, replace, type Script } from "../../room/sandbox/script.ts";

/*
 * Undoes what bundling does to a program that the program, or its author, could notice. esbuild renames any variable
 * that shares a name with an outer one, and makes every top-level `const`, `let` and `class` a `var`.
 */

type Named = Pick<Variable, "name">;

/** Gives each local variable the name that it was written with, unless that would hide another from its users. */
function localNames(script: Script, read: Reader): Map<Identifier, string> {
  const names = new Map<Named, string>();
  const renamed = new Map<Identifier, string>();
  const nameOf = (variable: Named): string => names.get(variable) ?? variable.name;
  for (const scope of script.scopes) {
    if (scope === script.moduleScope) continue;
    for (const variable of scope.variables) {
      const [declaration] = declarationsOf(variable);
      // A class declaration is two variables, and the inner one follows the outer.
      const inherited = declaration && renamed.get(declaration);
      const isInnerClass = scope.block.type === "ClassDeclaration";
      const name = isInnerClass ? inherited : writtenName(variable, read);
      if (!name) continue;
      const declaresName = (inner: Scope | null): boolean =>
        inner !== null &&
        (inner.variables.some((other) => nameOf(other) === name) ||
          (inner !== scope && declaresName(inner.upper)));
      const clashes =
        declaresName(scope) ||
        variable.references.some(({ from }) => declaresName(from)) ||
        scope.through.some(
          ({ resolved, identifier }) => (resolved ? nameOf(resolved) : identifier.name) === name,
        );
      if (clashes && !isInnerClass) continue;
      names.set(variable, name);
      for (const use of [...declarationsOf(variable), ...variable.references.map(identifierOf)])
        renamed.set(use, name);
    }
  }
  return renamed;
}

function renameEdits(script: Script, renamed: Map<Identifier, string>): Edit[] {
  const shorthands = new Set<number>();
  const note = ({ properties }: { properties: AnyNode[] }): void => {
    for (const part of properties) if (part.type === "Property" && part.shorthand) shorthands.add(part.start);
  };
  simple(script.program, { ObjectExpression: note, ObjectPattern: note });
  return Array.from(renamed, ([use, name]) =>
    replace(use, shorthands.has(use.start) ? `${use.name}: ${name}` : name),
  );
}

/** Takes out the calls that set a function's `name` where the language gives it that name anyway, since they are slow. */
function needlessNaming(script: Script, renamed: Map<Identifier, string>): Edit[] {
  const nameOf = (node: AnyNode | null | undefined): string | undefined =>
    node?.type === "Identifier" ? (renamed.get(node) ?? node.name) : undefined;

  function nameFromPlace(parent: AnyNode | undefined): string | undefined {
    if (parent?.type === "VariableDeclarator") return nameOf(parent.id);
    if (parent?.type === "AssignmentExpression" || parent?.type === "AssignmentPattern")
      return nameOf(parent.left);
    if (parent?.type !== "Property" && parent?.type !== "PropertyDefinition") return undefined;
    return !parent.computed && parent.key.type === "Identifier" ? parent.key.name : undefined;
  }

  const edits: Edit[] = [];
  ancestor(script.program, {
    CallExpression(call: CallExpression, _state, ancestors) {
      const [target, name] = call.arguments;
      if (calleeName(call) !== "__name" || !target || name?.type !== "Literal") return;
      // A call is never the root.
      const parent = ancestors.at(-2) as AnyNode;
      if (target.type === "Identifier") {
        if (nameOf(target) === name.value && parent.type === "ExpressionStatement")
          edits.push(replace(parent, ""));
      } else if (target.type === "FunctionExpression" || target.type === "ArrowFunctionExpression") {
        if ((nameOf(target.id) ?? nameFromPlace(parent)) !== name.value) return;
        edits.push(
          { start: call.start, end: target.start, text: "(" },
          { start: target.end, end: call.end, text: ")" },
        );
      }
    },
  });
  return edits;
}

/** Makes the author's top-level `const`, `let` and `class` throw again when used too early, not give `undefined`. */
function lexicalDeclarations(script: Script, read: Reader): Edit[] {
  let wasLexical = false;
  return script.statements.flatMap((statement) => {
    const [first] =
      statement.type === "VariableDeclaration" && statement.kind === "var" ? statement.declarations : [];
    const source = first && read(first.id);
    // esbuild splits `const a = 1, b = 2` in two.
    const continues =
      wasLexical && /(^|,)\s*$/.test(source?.before ?? "") && !source?.after.startsWith("export");
    wasLexical = !!source?.authors && (continues || /\b(const|let|class)\s+$/.test(source.before));
    return wasLexical ? [{ start: statement.start, end: statement.start + "var".length, text: "let" }] : [];
  });
}

/** Takes out comments, and the paths by which esbuild labels wrapped modules, which depend on where the folder is. */
function labels(script: Script): Edit[] {
  const edits = script.comments.map((comment) => replace(comment, ""));
  simple(script.program, {
    CallExpression(call) {
      const [wrapper] = call.arguments;
      if (!/^__(commonJS|esm)$/.test(calleeName(call) ?? "") || wrapper?.type !== "ObjectExpression") return;
      for (const part of wrapper.properties)
        if (part.type === "Property") edits.push(replace(part.key, "module"));
    },
  });
  return edits;
}

/** The top-level names that stay changed, since all modules share one scope, with what the author calls each. */
function topLevelNames(
  script: Script,
  read: Reader,
  renamed: Map<Identifier, string>,
): Record<string, string> {
  const nameAt = (node: AnyNode): string | undefined => {
    const source = read(node);
    return source?.authors ? IDENTIFIER.exec(source.after)?.[0] : undefined;
  };
  const names = new Map<string, string>();
  for (const variable of script.moduleScope.variables) {
    const uses = variable.name.match(/_(default|exports)\d*$/) ? variable.references : [];
    const imported = uses.filter((use) => use.isRead()).map((use) => nameAt(identifierOf(use)));
    const name = writtenName(variable, read) ?? imported.findLast(Boolean);
    if (name && name !== variable.name) names.set(variable.name, name);
  }
  simple(script.program, {
    // An import from a CommonJS module becomes a property.
    MemberExpression({ object, property, computed }) {
      if (computed || object.type !== "Identifier" || property.type !== "Identifier") return;
      const key = `${object.name}.${property.name}`;
      if (key.startsWith("import_")) names.set(key, nameAt(property) ?? names.get(key) ?? property.name);
    },
  });
  // A message that holds one of these could mean the local variable.
  for (const name of renamed.values()) names.delete(name);
  return Object.fromEntries(names);
}

/** A bundle made with `keepNames`, as near to what was written as one scope allows, and the names that still differ. */
export function restore(script: Script, sources: Sources): { script: Script; names: Record<string, string> } {
  const read = sourceReader(script, sources);
  const renamed = localNames(script, read);
  const edits = [
    ...needlessNaming(script, renamed),
    ...renameEdits(script, renamed),
    ...lexicalDeclarations(script, read),
    ...labels(script),
  ];
  return { script: script.edit(edits), names: topLevelNames(script, read, renamed) };
}
