import { sqlName, sqlText } from "../../analysis/sql/text.ts";
import type { Description, FieldDescriptions, FieldType } from "../../room/abi/description.ts";
import { columnsOf, kindsOf } from "../../room/engine/schema.ts";
import { axesAmong, PLACE } from "./result-shape.ts";

export interface ReadyQuery {
  title: string;
  sql: string;
  shownAs?: "plot" | "heat";
  marked?: boolean;
}

/** How many queries of each sort a game is offered. */
const OF_A_SORT = 2;
/** A plot takes about this many ticks of each entity, and a heat map this many cells across. */
const PLOTTED_TICKS = 2000;
const HEAT_CELLS = 32;

/** The columns of a kind's position or, if none is named as one, of its first vector. */
function placeOf(fields: FieldDescriptions): [string, string] | undefined {
  const numbers = columnsOf(fields).filter(({ type }) => type === "number" || type === "int");
  return axesAmong(numbers.map(({ name }) => name));
}

function heatQuery(def: string, [x, y]: [string, string]): ReadyQuery {
  const sql = `WITH places AS (
  SELECT tick, ${sqlName(x)} AS x, ${sqlName(y)} AS y FROM state
  WHERE def = ${sqlText(def)} AND isfinite(x + y)
), grid AS (
  SELECT 2 ^ ceil(log2(greatest(
    max(x) - min(x), max(y) - min(y), 1) / ${HEAT_CELLS})) AS cell
  FROM places
)
SELECT floor(x / cell) * cell AS x, floor(y / cell) * cell AS y,
  count(*) AS ticks, min(tick) AS tick
FROM places, grid GROUP BY ALL ORDER BY ticks DESC, tick`;
  const title = PLACE.test(x) ? `Where each ${def} goes` : `${def}.${x} against ${y}`;
  return { title, sql, shownAs: "heat" };
}

function plotQuery(def: string, field: string, ticks: number): ReadyQuery {
  const stride = Math.ceil(ticks / PLOTTED_TICKS);
  const sql = `SELECT tick, id, ${sqlName(field)} FROM state
WHERE def = ${sqlText(def)}${stride > 1 ? ` AND tick % ${stride} = 0` : ""}
ORDER BY tick, id`;
  return { title: `${def}.${field} over time`, sql, shownAs: "plot" };
}

function changeQuery(def: string, field: string): ReadyQuery {
  const sql = `SELECT tick, id, ${sqlName(field)},
  lag(${sqlName(field)}) OVER (PARTITION BY id ORDER BY tick) AS "was before"
FROM state WHERE def = ${sqlText(def)}
QUALIFY ${sqlName(field)} != "was before"
ORDER BY tick, id`;
  return { title: `When ${def}.${field} changed`, sql, marked: true };
}

const FOR_ANY_GAME: ReadyQuery[] = [
  {
    title: "Entities by kind",
    sql: "SELECT def, count(DISTINCT id) AS entities, min(tick) AS tick\nFROM state GROUP BY def ORDER BY def",
  },
  {
    title: "Log entries by kind",
    sql: "SELECT kind, count(*) AS entries, min(tick) AS tick\nFROM events GROUP BY kind ORDER BY entries DESC, kind",
  },
  {
    title: "Inputs by player",
    sql: "SELECT player, type, count(*) AS inputs, min(tick) AS tick\nFROM inputs GROUP BY ALL ORDER BY player, type",
  },
  { title: "The columns of state", sql: "SELECT column_name, column_type FROM (DESCRIBE state)" },
];

/** Names of numbers that are likely to tell a match's story. */
const TELLING = /score|points|goals|health|^hp$|lives|gold|speed/i;

/** Of each kind, the field that is most worth a query: the first to pass the earliest of `tests`. */
function bestFields(
  kinds: Record<string, FieldDescriptions>,
  ...tests: ((name: string, type: FieldType) => boolean)[]
): [string, string][] {
  const ranked = tests.flatMap((test) =>
    Object.entries(kinds).flatMap(([def, fields]) =>
      Object.entries(fields)
        .filter(([name, { type }]) => test(name, type) && !placeOf(fields)?.includes(name))
        .map(([name]): [string, string] => [def, name]),
    ),
  );
  return [...new Set(ranked.map(([def]) => def))].flatMap((def) =>
    ranked.filter(([of]) => of === def).slice(0, 1),
  );
}

/** Queries to start from, made from what a game declares, for a session of so many ticks. */
export function readyQueries(description: Description, ticks: number): ReadyQuery[] {
  const kinds = kindsOf(description);
  const places = Object.entries(description.entities).flatMap(([def, fields]) => {
    const place = placeOf(fields);
    return place ? heatQuery(def, place) : [];
  });
  const plots = bestFields(
    kinds,
    (name, type) => (type === "number" || type === "int") && TELLING.test(name),
    (_name, type) => type === "number",
    (_name, type) => type === "int",
  ).map(([def, field]) => plotQuery(def, field, ticks));
  const changes = bestFields(
    kinds,
    (_name, type) => type === "boolean",
    (_name, type) => type === "string",
  ).map(([def, field]) => changeQuery(def, field));
  return [...[places, plots, changes].flatMap((sort) => sort.slice(0, OF_A_SORT)), ...FOR_ANY_GAME];
}
