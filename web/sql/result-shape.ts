import type { QueryResult } from "../../analysis/sql/query.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import type { Mark } from "../replay/marks.ts";
import { formatValue } from "../ui/format.ts";

/* Which columns of a result say when, where and how much. Each is given by its index. */

export const MAX_MARKS = 2000;
export const MAX_LINES = 6;
/** The most cells along a side of a heat map. */
const MAX_CELLS = 64;
const MAX_DESCRIBED_COLUMNS = 6;

/** Numbers that name something, and measure nothing. */
const NAMING = /^(id|entity)$/i;

/** The x of a pair of axes, as in `x`, `pos_x` and `posX`. */
const X_AXIS = /(?:^|_)[xX]$|[a-z\d]X$/;
/** An x that its name shows to be a position's, and not a velocity's or a size's. */
export const PLACE = /^(?:pos|position|loc|location|place|at|center|centre|cell|tile|grid)?_?x$/i;

/** Of these names, the x and y of one vector: a position if there is one, or else the first. */
export function axesAmong(names: string[]): [string, string] | undefined {
  const pairs = names
    .filter((name) => X_AXIS.test(name))
    .map((x): [string, string] => [x, x.replace(/x$/, "y").replace(/X$/, "Y")])
    .filter(([, y]) => names.includes(y));
  return pairs.find(([x]) => PLACE.test(x)) ?? pairs[0];
}

function columnsHolding({ columns, rows }: QueryResult, ...types: string[]): number[] {
  const typeOf = (index: number): string => typeof rows.find((row) => row[index] !== null)?.[index];
  return [...columns.keys()].filter((index) => types.includes(typeOf(index)));
}

/** The column `tick`, if the result has one. */
export function tickColumn(result: QueryResult): number | undefined {
  return columnsHolding(result, "number").find((index) => result.columns[index]?.toLowerCase() === "tick");
}

function measures(result: QueryResult): number[] {
  const tick = tickColumn(result);
  return columnsHolding(result, "number", "bigint").filter(
    (index) => index !== tick && !NAMING.test(result.columns[index] ?? ""),
  );
}

function isFiniteNumber(cell: unknown): cell is number {
  return Number.isFinite(cell);
}

/** An integer beyond 2^53 is drawn at the nearest double. */
function isDrawable(cell: unknown): boolean {
  return typeof cell === "bigint" || isFiniteNumber(cell);
}

/** A mark for each of the first `MAX_MARKS` rows that have a tick in the range. */
export function marksOfRows(result: QueryResult, { fromTick, toTick }: TickRange): Mark[] {
  const at = tickColumn(result);
  if (at === undefined) return [];
  const described = [...result.columns.entries()]
    .filter(([index, name]) => index !== at && name !== "session")
    .slice(0, MAX_DESCRIBED_COLUMNS);
  return result.rows.slice(0, MAX_MARKS).flatMap((row): Mark[] => {
    const tick = row[at];
    if (!isFiniteNumber(tick) || tick < fromTick || tick > toTick) return [];
    const message = described.map(([index, name]) => `${name} ${formatValue(row[index])}`).join(", ");
    return [{ tick: Math.round(tick), label: "query result", message, tone: "plain" }];
  });
}

export interface Plot {
  /** The name of what runs along the bottom. */
  along: string;
  byTick: boolean;
  /** The first `MAX_LINES`, each in the order of its x. */
  lines: { name: string; xs: number[]; ys: (number | null)[] }[];
  lineCount: number;
  /** Whether some line has two rows at one x. */
  repeats: boolean;
}

/** Every measure against the tick or, with no tick, against the first. Text and ids split the rows into lines. */
export function plotOf(result: QueryResult): Plot | undefined {
  const { columns, rows } = result;
  const tick = tickColumn(result);
  const [along, ...heights] = tick === undefined ? measures(result) : [tick, ...measures(result)];
  if (along === undefined || heights.length === 0) return undefined;
  const texts = columnsHolding(result, "string", "boolean");
  const keys = [...columns.keys()]
    .filter((index) => texts.includes(index) || NAMING.test(columns[index] ?? ""))
    .filter((index) => rows.some((row) => row[index] !== rows[0]?.[index]));
  const groups = new Map<string, unknown[][]>();
  for (const row of rows.filter((each) => isDrawable(each[along]))) {
    const key = keys.map((index) => `${texts.includes(index) ? "" : "#"}${row[index]}`).join(" ");
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  const lines = [...groups].slice(0, MAX_LINES).flatMap(([key, group]) => {
    group.sort((a, b) => Number(a[along]) - Number(b[along]));
    return heights.map((height) => ({
      name: heights.length > 1 || key === "" ? `${key} ${columns[height]}`.trim() : key,
      xs: group.map((row) => Number(row[along])),
      ys: group.map((row) => (isDrawable(row[height]) ? Number(row[height]) : null)),
    }));
  });
  return {
    along: columns[along] ?? "",
    byTick: along === tick,
    lines: lines.slice(0, MAX_LINES),
    lineCount: groups.size * heights.length,
    repeats: lines.some(({ xs }) => xs.some((x, at) => x === xs[at - 1])),
  };
}

/** One side of a heat map: `cells` of width `step`, from `start`. */
export interface Side {
  name: string;
  start: number;
  step: number;
  cells: number;
}

export interface Heat {
  across: Side;
  down: Side;
  /** The column that is summed in each cell. Without one, rows are counted. */
  weight: string | undefined;
  cells: { x: number; y: number; sum: number; firstTick: number | undefined }[];
}

/** Values that a query has already put on a grid keep it. Others are binned. */
function sideOf(name: string, values: number[]): Side {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const [start = 0, end = 0] = [sorted[0], sorted.at(-1)];
  if (start === end) return { name, start, step: 1, cells: 1 };
  const least = sorted.reduce(
    (gap, value, at) => Math.min(gap, value - (sorted[at - 1] ?? -Infinity)),
    Infinity,
  );
  const cells = Math.round((end - start) / least) + 1;
  const onGrid = (value: number): boolean => Math.abs((((value - start) / least + 0.5) % 1) - 0.5) < 1e-6;
  return cells <= 2 * MAX_CELLS && sorted.every(onGrid)
    ? { name, start, step: least, cells }
    : { name, start, step: (end - start) / MAX_CELLS, cells: MAX_CELLS };
}

/** The rows by their x and y, which are the columns so named, or else the first two measures. */
export function heatOf(result: QueryResult): Heat | undefined {
  const { columns } = result;
  const numbers = measures(result);
  const named = axesAmong(numbers.map((index) => columns[index] ?? ""));
  const [x, y] = named?.map((name) => columns.indexOf(name)) ?? numbers;
  if (x === undefined || y === undefined) return undefined;
  const weight = numbers.find((index) => index !== x && index !== y);
  const tick = tickColumn(result);
  const rows = result.rows.filter((row) => [x, y, weight ?? x].every((index) => isDrawable(row[index])));
  if (rows.length === 0) return undefined;
  const side = (index: number): Side =>
    sideOf(
      columns[index] ?? "",
      rows.map((row) => Number(row[index])),
    );
  const [across, down] = [side(x), side(y)];
  const cellOf = ({ start, step, cells }: Side, value: unknown): number =>
    Math.min(cells - 1, Math.floor((Number(value) - start) / step + 1e-6));
  const cells = new Map<number, Heat["cells"][number]>();
  for (const row of rows) {
    const place = { x: cellOf(across, row[x]), y: cellOf(down, row[y]) };
    const cell = cells.get(place.y * across.cells + place.x) ?? { ...place, sum: 0, firstTick: undefined };
    cells.set(place.y * across.cells + place.x, cell);
    cell.sum += weight === undefined ? 1 : Number(row[weight]);
    const at = tick === undefined ? undefined : row[tick];
    if (isFiniteNumber(at)) cell.firstTick = Math.min(at, cell.firstTick ?? at);
  }
  return {
    across,
    down,
    weight: weight === undefined ? undefined : columns[weight],
    cells: [...cells.values()],
  };
}
