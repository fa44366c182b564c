/* Reads what the author wrote at a place of a bundle. */

import type { Identifier } from "acorn";
import type { Variable } from "eslint-scope";
import type { Script } from "./script.ts";
import { linesOf } from "./source.ts";

/** The name that a text starts with. */
export const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*/u;

/** The source files of a bundle. */
export interface Sources {
  texts: Map<string, string>;
  isAuthors(file: string): boolean;
}

/** Reads the source at a node's place: its line before that place, and from it on. */
export type Reader = (node: {
  start: number;
}) => { before: string; after: string; authors: boolean } | undefined;

/** Gives the `Reader` of a script. */
export function sourceReader(script: Script, { texts, isAuthors }: Sources): Reader {
  const lines = new Map(Array.from(texts, ([file, text]) => [file, linesOf(text)]));
  const authors = new Set([...texts.keys()].filter(isAuthors));
  return ({ start }) => {
    const origin = script.originAt(start);
    // A statement's origin starts at its indentation.
    if (!origin || script.code.slice(origin.offset, start).trim() !== "") return undefined;
    const { file, line, column } = origin;
    const text = lines.get(file)?.[line - 1] ?? "";
    return { before: text.slice(0, column), after: text.slice(column), authors: authors.has(file) };
  };
}

/** The identifiers that declare a variable. */
export function declarationsOf({ identifiers }: Variable): Identifier[] {
  // eslint-scope hands back acorn's own nodes, under ESTree's types.
  return identifiers as Identifier[];
}

/** The name that a variable was written with, where esbuild has added a number or an underscore to it. */
export function writtenName(variable: Variable, read: Reader): string | undefined {
  const [declaration] = declarationsOf(variable);
  if (!declaration || !/^_|\d$/.test(variable.name)) return undefined;
  const [name] = IDENTIFIER.exec(read(declaration)?.after ?? "") ?? [];
  const stems = [variable.name, variable.name.replace(/^_/, "")];
  const isRenamed = stems.some(
    (stem) => name && stem.startsWith(name) && /^\d*$/.test(stem.slice(name.length)),
  );
  return isRenamed && name !== variable.name ? name : undefined;
}
