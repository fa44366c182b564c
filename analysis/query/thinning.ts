/** Something to thin. `numbers` are its value's components; text has none. */
export interface Thinnable {
  tick: number;
  numbers: (number | bigint)[];
}

/** The least, the greatest and the first NaN of each component. The earliest wins a tie. */
function extremesOf<Point extends Thinnable>(points: Point[]): Point[] {
  const [first] = points;
  if (!first) return [];
  const extremes = first.numbers.flatMap((_, component) => {
    const read = (point: Point): number | bigint => point.numbers[component] ?? Number.NaN;
    const ordered = points.filter((point) => !Number.isNaN(read(point)));
    const best = (beats: (a: Point, b: Point) => boolean): Point =>
      ordered.reduce((leader, point) => (beats(point, leader) ? point : leader), ordered[0] ?? first);
    const nan = points.find((point) => Number.isNaN(read(point)));
    return [best((a, b) => read(a) > read(b)), best((a, b) => read(a) < read(b)), ...(nan ? [nan] : [])];
  });
  return extremes.length > 0 ? [...new Set(extremes)] : [first];
}

function inOrder<Point extends Thinnable>(points: Point[]): Point[] {
  return points.sort((a, b) => a.tick - b.tick);
}

/**
 * Keeps at most `maxPoints` of a series of unknown length, in as much memory.
 * Neighbours share a bucket that keeps only its extremes, and buckets merge in pairs as the series grows.
 */
export class Thinner<Point extends Thinnable> {
  /** The points offered so far. */
  total = 0;
  readonly #maxPoints: number;
  #buckets: Point[][] = [];
  #bucketSize = 1;
  #kept = 0;
  #ends: Point[] = [];

  constructor(maxPoints: number) {
    this.#maxPoints = maxPoints;
  }

  add(point: Point): void {
    this.#ends = [this.#ends[0] ?? point, point];
    const index = Math.floor(this.total++ / this.#bucketSize);
    const before = this.#buckets[index] ?? [];
    const after = inOrder(extremesOf([...before, point]));
    this.#buckets[index] = after;
    this.#kept += after.length - before.length;
    // Once thinning has begun, two places are held for the ends.
    const room = this.total > this.#maxPoints ? this.#maxPoints - 2 : this.#maxPoints;
    while (this.#kept > room && this.#buckets.length > 1) this.#mergeBuckets();
  }

  #mergeBuckets(): void {
    const buckets = this.#buckets;
    this.#buckets = Array.from({ length: Math.ceil(buckets.length / 2) }, (_, index) =>
      inOrder(extremesOf(buckets.slice(2 * index, 2 * index + 2).flat())),
    );
    this.#bucketSize *= 2;
    this.#kept = this.#buckets.flat().length;
  }

  /** In tick order. Where not all of them fit, the extremes come before the ends. */
  points(): Point[] {
    const kept = this.#buckets.flat();
    return inOrder([...new Set([...extremesOf(kept), ...this.#ends, ...kept])].slice(0, this.#maxPoints));
  }
}
