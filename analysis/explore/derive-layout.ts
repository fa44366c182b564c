/* Derives grids from how a game's facts behave: where things are, crossed with what has been achieved. */

import { familyOf, isOwned } from "./facts.ts";
import { type Axis, type Grid, type Layout, OTHER_MARKS } from "./grid.ts";
import { FEW_VALUES, type Habit } from "./survey.ts";

/** A family of facts that changes in a smaller share of steps than this stands for events, such as taking a key. */
const RARE = 0.06;
/** A family with more marks than this, such as the tiles that were seen, has too many combinations to tell apart. */
const MAX_COMBINED = 12;
const MAX_PLACES = 6;
const MAX_FAMILIES = 12;
const MAX_GAUGES = 12;

/** The size of a place's cells, in ticks of movement, and the trust that such a grid has. */
type Scale = [ticks: number, trust: number];
type Scales = [Scale, ...Scale[]];

const TILE_SCALE: Scales = [[1, 1]];
const WHOLE_SCALES: Scales = [
  [1, 1],
  [4, 0.5],
  [16, 0.3],
];
const FRACTION_SCALES: Scales = [
  [4, 0.7],
  [8, 1],
  [16, 1],
  [1, 0.1],
];

/** Names of coordinates, such as `x`, `pos.y`, `tileX`, `px`, `row` and an array's first items. */
const COORDINATE = /(?:[xyzXYZ]|[Rr]ow|[Cc]ol|[Cc]olumn|(?<=\.)[012])$|(?<=\.)[xyz](?=[A-Z_\d])/;

/** Facts that together say where something is. */
interface Place {
  habits: Habit[];
  trust: number;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), groups.get(keyOf(item))?.concat(item) ?? [item]);
  return groups;
}

function roams({ clock, wanders, values, changes }: Habit): boolean {
  return !clock && wanders && values > 3 && changes >= 4;
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("."));
}

/** Coordinates go together by their names. Other roaming facts stand alone, and pair up with their neighbours. */
function placesOf(habits: Habit[]): Place[] {
  const named = groupBy(habits, ({ path }) => path.replace(COORDINATE, "*"));
  const groups = [...named.values()].filter((group) => group.some(roams));
  const alone = groups.filter((group) => group.length === 1).flat();
  const pairs = [...groupBy(alone, ({ path }) => parentOf(path)).values()].filter(({ length }) => length > 1);
  const anyOwned = groups.some((group) => group.some(({ path }) => isOwned(path)));
  // Beside real coordinates, a lone number is more likely an angle or a meter than a place.
  const aloneTrust = alone.length < groups.length ? 0.15 : 0.7;
  const places = [...groups, ...pairs.map((pair) => pair.slice(0, 3))].map((group) => {
    const steered = !anyOwned || group.some(({ path }) => isOwned(path));
    return { habits: group, trust: (steered ? 1 : 0.3) * (group.length > 1 ? 1 : aloneTrust) };
  });
  return places.sort((a, b) => b.trust - a.trust).slice(0, MAX_PLACES);
}

function axesOf(habits: Habit[], scale: number): Axis[] {
  return habits.map(({ path, stride }) => ({ path, size: stride * scale }));
}

function grid(trust: number, axes: Axis[], marks: Pick<Grid, "perMark" | "allMarks"> = {}): Grid {
  const parts = axes.map(({ path, size }) => `${path}/${size}`);
  return { name: [...parts, marks.perMark, marks.allMarks].join(" "), trust, axes, ...marks };
}

/** The scales at which a place is worth dividing. The first is the one that suits it best. */
function scalesOf({ habits }: Place): Scales {
  if (habits.every(({ stride }) => stride === 0)) return TILE_SCALE;
  if (!habits.every(({ whole }) => whole)) return FRACTION_SCALES;
  return habits.every(({ values }) => values <= FEW_VALUES) ? TILE_SCALE : WHOLE_SCALES;
}

/** The grids that suit these habits. */
export function deriveLayout(habits: Habit[]): Omit<Layout, "start" | "firstNewId"> {
  const isMark = ({ clock, values, rate }: Habit): boolean =>
    !clock && (values <= FEW_VALUES || rate < RARE / 3);
  const rates = Array.from(
    groupBy(habits.filter(isMark), ({ path }) => familyOf(path)),
    ([family, members]) => ({
      family,
      rate: members.reduce((sum, { rate }) => sum + rate, 0),
      varied: members.some(({ values }) => values > FEW_VALUES),
      numerous: members.length > MAX_COMBINED,
    }),
  ).sort((a, b) => a.rate - b.rate);
  const families = [{ family: OTHER_MARKS, rate: 0, varied: false, numerous: false }, ...rates];
  const combinable = families.filter(({ varied, numerous }) => !varied && !numerous);
  const events = combinable.filter(({ rate }) => rate < RARE).map(({ family }) => family);
  const everyMark = combinable.map(({ family }) => family);
  const places = placesOf(habits);

  const grids = [grid(1, [], { allMarks: events }), grid(0.3, [], { allMarks: everyMark })];
  for (const { family, rate, numerous } of families.slice(0, 2 * MAX_FAMILIES)) {
    grids.push(grid(1, [], { perMark: family }));
    if (rate >= RARE && !numerous) grids.push(grid(0.3, [], { allMarks: [...events, family] }));
  }
  for (const place of places) {
    const own = new Set(place.habits.map(({ path }) => familyOf(path)));
    const others = events.filter((family) => !own.has(family));
    for (const [rank, [scale, share]] of scalesOf(place).entries()) {
      const axes = axesOf(place.habits, scale);
      const trust = place.trust * share;
      grids.push(grid(trust, axes, { allMarks: others }));
      if (rank === 0) grids.push(grid(trust, axes));
      if (rank > 0) continue;
      // Along one axis, only the extremes are new, which is where a level goes on.
      if (axes.length > 1)
        for (const axis of axes) grids.push(grid(trust * 0.5, [axis], { allMarks: others }));
      for (const { family, rate, numerous } of families.slice(0, MAX_FAMILIES))
        if (!own.has(family) && !numerous)
          grids.push(grid(trust * (rate < RARE ? 1 : 0.2), axes, { perMark: family }));
    }
  }
  // Where players must be in the right places at once.
  for (const alike of groupBy(places, ({ habits }) =>
    habits.map(({ path }) => familyOf(path)).join(),
  ).values()) {
    if (alike.length === 1) continue;
    for (const scale of [1, 4]) {
      const axes = alike.flatMap((place) => axesOf(place.habits, scale * scalesOf(place)[0][0]));
      grids.push(grid(0.3, axes, { allMarks: events }));
    }
  }
  // A counter or a timer may be what overflows, so each is pushed on by itself.
  const placed = new Set(places.flatMap((place) => place.habits));
  const restless = habits.filter((habit) => !isMark(habit));
  const gauges = groupBy(
    restless.filter((habit) => !placed.has(habit)),
    ({ path }) => familyOf(path),
  );
  for (const alike of [...gauges.values()].slice(0, MAX_GAUGES))
    grids.push(grid(alike[0]?.clock ? 0.02 : 0.1, axesOf(alike.slice(0, 1), 2)));

  return {
    grids: [...new Map(grids.map((made) => [made.name, made])).values()],
    restless: new Set(restless.map(({ path }) => path)),
    families: new Set(families.map(({ family }) => family)),
    sizes: new Map(habits.filter(({ whole }) => !whole).map(({ path, stride }) => [path, 4 * stride])),
  };
}
