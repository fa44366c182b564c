import { sqlText } from "../../analysis/sql/text.ts";

/*
 * DuckDB's browser build fetches its JSON extension from the internet, and the viewer works offline. These macros
 * read a value out of JSON text in its place. What they cannot read is an error, never a null.
 */

/** Regular expressions cannot count brackets, so each level is spelt out. */
const MAX_DEPTH = 40;

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;

function container(depth: number): string {
  return String.raw`[\[{](?:${STRING}|[^"\[\]{}]${depth > 1 ? `|${container(depth - 1)}` : ""})*[\]}]`;
}

/** An item of an array, or a key with its value. */
const MEMBER = sqlText(String.raw`(?:${STRING}|${container(MAX_DEPTH - 1)}|[^,"\[\]{}])+`);
const DOCUMENT = sqlText(String.raw`${STRING}|${container(MAX_DEPTH)}|-?\d[\d.eE+-]*|true|false|null`);
const STEP = String.raw`\."[^"]*"|\.[^."\[*][^.\[]*|\[\d+\]`;

/** A macro repeats its argument's expression wherever it is named. This works it out once, as `name`. */
function given(name: string, value: string, body: string): string {
  return `list_transform([${value}], lambda ${name}: ${body})[1]`;
}

const MACROS = {
  "tickreel_unquote(quoted)": String.raw`list_aggregate(list_prepend('', list_transform(
    regexp_extract_all(quoted[2:-2], '\\u....|\\.|[^\\]+'),
    lambda tickreel_piece: CASE
      WHEN tickreel_piece[1] != '\' THEN tickreel_piece
      WHEN tickreel_piece[2] = 'u' THEN chr(('0x' || tickreel_piece[3:])::INTEGER)
      ELSE translate(tickreel_piece[2], 'bfnrt', chr(8) || chr(12) || chr(10) || chr(13) || chr(9))
    END)), 'string_agg', '')`,

  // A step is `.key`, `[index`, or a pointer's `/either`.
  "tickreel_steps(path)": String.raw`CASE
    WHEN typeof(path) != 'VARCHAR' THEN ['[' || path::VARCHAR::BIGINT]
    WHEN path::VARCHAR = '' THEN []
    WHEN (path::VARCHAR)[1] = '/' THEN list_transform(string_split((path::VARCHAR)[2:], '/'),
      lambda tickreel_part: '/' || replace(replace(tickreel_part, '~1', '/'), '~0', '~'))
    WHEN (path::VARCHAR)[1] NOT IN ('$', '*') THEN ['.' || path::VARCHAR]
    WHEN regexp_full_match(path::VARCHAR, '\$(?:${STEP})*')
      THEN list_transform(regexp_extract_all((path::VARCHAR)[2:], '${STEP}'),
        lambda tickreel_part: regexp_replace(tickreel_part, '^(\.)"(.*)"$|^(\[\d+)\]$', '\1\2\3'))
    ELSE error('the viewer reads JSON paths of keys and indexes, such as $.hits[0].x; tickreel sql reads any')
  END`,

  "tickreel_step(document, step)": `CASE
    WHEN document[1] = '[' AND step[1] != '.' AND step[:2] != '/-'
      THEN regexp_extract_all(document[2:-2], ${MEMBER})[TRY_CAST(step[2:] AS BIGINT) + (step[2] != '-')::INTEGER]
    WHEN document[1] = '{' AND step[1] != '['
      THEN regexp_replace(list_filter(regexp_extract_all(document[2:-2], ${MEMBER}),
        lambda tickreel_member: tickreel_unquote(regexp_extract(tickreel_member, '^${STRING}')) = step[2:]
      )[1], '^${STRING}:', '')
  END`,

  "json_extract(document, path)": given(
    "tickreel_json",
    String.raw`regexp_replace(document::VARCHAR, '(${STRING})|\s+', '\1', 'g')`,
    `CASE
      WHEN tickreel_json IS NULL OR path IS NULL THEN NULL
      WHEN regexp_full_match(tickreel_json, ${DOCUMENT}) THEN list_reduce(
        list_prepend(tickreel_json, tickreel_steps(path)),
        lambda tickreel_within, tickreel_next: tickreel_step(tickreel_within, tickreel_next))
      ELSE error('this is not JSON, or is more than ${MAX_DEPTH} levels deep: ' || tickreel_json[:50])
    END`,
  ),

  "json_extract_string(document, path)": given(
    "tickreel_found",
    "json_extract(document, path)",
    `CASE WHEN tickreel_found[1] = '"' THEN tickreel_unquote(tickreel_found) ELSE nullif(tickreel_found, 'null') END`,
  ),

  '"->>"(document, path)': "json_extract_string(document, path)",
};

/** The statements that define `->>`, `json_extract_string` and `json_extract`. */
export const JSON_MACROS = Object.entries(MACROS).map(([name, body]) => `CREATE MACRO ${name} AS ${body}`);

/** Advice for a query that failed because it needs more of JSON than the macros give. */
export function jsonAdvice(message: string, query: string): string | undefined {
  if (query.includes("->>") && /to BOOL\b/.test(message))
    return "after AND or OR, `->>` needs brackets, as in `kind = 'hit' AND (facts->>'team') = 'red'`";
  return /Cannot copy bound expression|exists in the json extension/.test(message)
    ? "of JSON, the viewer has `->>`, json_extract and json_extract_string, as in `facts->>'$.hit.x'`; `tickreel sql` has the rest"
    : undefined;
}
