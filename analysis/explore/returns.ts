/* Shares out play among rival ways to choose it, by what each has lately brought. */

/** What a branch brought counts for half after about 170 more. */
const AGEING = 0.996;
/** Each way is credited with this many branches of average luck, so one that has hardly been tried of late is tried again. */
const PRIOR_BRANCHES = 2;
/** The worst way gets about this share of what the best gets. */
const MIN_SHARE = 0.03;

/** What one way has lately cost and brought. */
export class Returns {
  cost = 0;
  worth = 0;
  branches = 0;

  get rate(): number {
    return this.worth / this.cost;
  }

  add(cost: number, worth: number): void {
    this.cost += cost;
    this.worth += worth;
    this.branches += 1;
  }

  /** For each branch of the search, whichever way it was chosen. */
  age(): void {
    this.cost *= AGEING;
    this.worth *= AGEING;
    this.branches *= AGEING;
  }
}

/** A weight for each way. */
export function sharesOf(all: Returns[]): number[] {
  const total = (part: "cost" | "worth" | "branches"): number =>
    all.reduce((sum, returns) => sum + returns[part], 0);
  const [cost, worth, prior] = [total("cost"), total("worth"), PRIOR_BRANCHES / total("branches")];
  const rates = all.map((returns) => (returns.worth + prior * worth) / (returns.cost + prior * cost));
  const best = Math.max(...rates);
  return rates.map((rate) => MIN_SHARE + (best > 0 ? (rate / best) ** 2 : 0));
}
