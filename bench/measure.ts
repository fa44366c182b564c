/** One line of the benchmark's table. The ratio is `ours / baseline`. */
export interface Row {
  what: string;
  ours: number;
  /** What `ours` is compared with, measured in the same run or stated as a limit. */
  against: string;
  baseline: number;
  unit: "%" | "times" | "ms" | "bytes" | "dollars" | "a second" | "ticks";
  /** The ratio to reach, if there is one. */
  target?: { atMost: number } | { atLeast: number };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The milliseconds that `work` takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The milliseconds of CPU that this process spends on `work`, on all its threads. */
export async function cpuTimed(work: () => unknown): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/**
 * The median of each measurement, after one round to warm up.
 * They take turns, so that a busy moment of the machine costs them all alike.
 */
export async function medians<Name extends string>(
  rounds: number,
  measurements: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const series = Object.entries<() => Promise<number>>(measurements).map(([name, measure]) => ({
    name,
    measure,
    values: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { measure, values } of series) values.push(await measure());
  }
  const entries = series.map(({ name, values }) => [name, median(values.slice(1))]);
  // The names are those that were passed in.
  return Object.fromEntries(entries) as Record<Name, number>;
}
