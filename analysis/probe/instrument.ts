/* Puts a probe into a copy of a build's code. */

import { PROBE } from "../../room/engine/pinned/linkage.ts";
import { TickreelError } from "../../room/errors.ts";
import { nearest } from "../../room/nearest.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import { sourceReader } from "../../room/sandbox/as-written.ts";
import type { Edit } from "../../room/sandbox/script.ts";
import { linesOf, type Source } from "../../room/sandbox/source.ts";
import { type Expression, ExpressionError, type FreeName, parseExpression } from "./expression.ts";
import { Names } from "./names.ts";
import { type Site, scriptOf, sitesOf } from "./sites.ts";

const MAX_SUGGESTED = 8;

/** What to print, and where. */
export interface ProbeSpec {
  /** As failures and `why` give it, or any end of that path which only one file has. */
  file: string;
  line: number;
  /** A JavaScript expression. */
  print: string;
}

function findFile({ map }: Source, typed: string): string {
  const path = typed.replaceAll("\\", "/").replace(/^\.\//, "");
  if (map.files.includes(path)) return path;
  const alike = map.files.filter((file) => `/${file}`.endsWith(`/${path}`) || path.endsWith(`/${file}`));
  if (alike[0] && alike.length === 1) return alike[0];
  const known = nearest(path, map.files, MAX_SUGGESTED).join(", ");
  throw new TickreelError(
    "not-found",
    `the game's code has no file ${JSON.stringify(typed)}; it has ${known}`,
  );
}

function noCode(source: Source, file: string, line: number, sites: Site[]): TickreelError {
  const count = linesOf((source.files[file] ?? "").trimEnd()).length;
  if (line > count)
    return new TickreelError("invalid-request", `${file} has ${count} lines, so no line ${line}`);
  const lines = sites.map((site) => site.line).sort((a, b) => a - b);
  const near = [lines.findLast((other) => other < line), lines.find((other) => other > line)].filter(Boolean);
  const advice = near.length > 0 ? `; try line ${near.join(" or ")}` : "";
  return new TickreelError("invalid-request", `no code of the build starts at ${file}:${line}${advice}`);
}

/** The expression in the bundle's names, or the first name that means nothing at this site. */
function translate({ script, names: free }: Expression, names: Names, { offset }: Site): string | FreeName {
  const edits: Edit[] = [];
  for (const name of free) {
    const meaning = names.meaningAt(offset, name);
    if (!meaning || !("code" in meaning)) return name;
    const { start, name: written } = name.node;
    edits.push({
      start,
      end: meaning.end,
      text: name.shorthand ? `${written}: ${meaning.code}` : meaning.code,
    });
  }
  return script.edit(edits).code;
}

/**
 * The code of a build, in which `print` is evaluated whenever the line is reached within these ticks. That is just
 * before the line runs, unless the expression names a variable that the line itself declares.
 */
export function instrument(
  code: string,
  source: Source,
  { line, print, ...spec }: ProbeSpec,
  { fromTick, toTick }: TickRange,
): { code: string; file: string } {
  const file = findFile(source, spec.file);
  const expression = parseExpression(print);
  const script = scriptOf(code, source.map);
  const sites = sitesOf(script, file);
  const read = sourceReader(script, { texts: new Map(Object.entries(source.files)), isAuthors: () => true });
  const names = new Names(script, read, file);
  /** Of the sites that will not do, the one where most of the expression would. */
  let best: { name: FreeName; site: Site } | undefined;
  for (const site of sites.filter((candidate) => candidate.line === line)) {
    const translated = translate(expression, names, site);
    if (typeof translated === "string") {
      const probed = script.edit(site.edits(`${PROBE}(() => ${translated}, ${fromTick}, ${toTick})`)).code;
      return { code: code.slice(0, source.map.start) + probed + code.slice(source.map.end), file };
    }
    if (!best || translated.node.start > best.name.node.start) best = { name: translated, site };
  }
  if (!best) throw noCode(source, file, line, sites);

  const { name, start } = best.name.node;
  const meaning = names.meaningAt(best.site.offset, best.name);
  const inScope = names.inScope(best.site.offset);
  const known = [...new Set([...nearest(name, inScope, 1), ...inScope])].slice(0, MAX_SUGGESTED).join(", ");
  const problem =
    meaning && "declaredAt" in meaning
      ? `${name} has no value until line ${meaning.declaredAt} has run`
      : `${name} is not defined at ${file}:${line}, which has ${known || "no variables"}`;
  throw new ExpressionError(expression.text, start - 1, problem);
}
