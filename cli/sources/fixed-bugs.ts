/* For `check --bugs`: the examples of the bugs that a game has fixed, and whether other code brings one back. */

import { oneLine } from "../../room/one-line.ts";
import { type Bug, isFailure } from "../../room/protocol/bug.ts";
import { failsAgain } from "../../room/replay/same-bug.ts";
import { failureText } from "../../room/replay/wording.ts";
import { fetchBugs } from "../platform/bugs.ts";
import type { Platform } from "../platform/client.ts";
import type { CheckResult } from "../pool/jobs/check.ts";

/** The failures that were once found fixed, by the id of their example's session. */
export async function findFixedBugs(platform: Platform, game: string): Promise<Map<string, Bug[]>> {
  const bySession = new Map<string, Bug[]>();
  for (const bug of (await fetchBugs(platform, game)).bugs) {
    if (!isFailure(bug.kind) || bug.fixedBuild === null || !bug.example) continue;
    bySession.set(bug.example.session, [...(bySession.get(bug.example.session) ?? []), bug]);
  }
  return bySession;
}

/** Where the last of an example's bugs failed. */
export function lastTickOf(bugs: Bug[]): number {
  return Math.max(...bugs.map(({ example }) => example?.tick ?? 0));
}

/**
 * An example's check on code with these invariants, in which only these bugs count. One that is still open
 * holds up no publish.
 */
export function judgeExample(result: CheckResult, bugs: Bug[], invariants: string[]): CheckResult {
  if (result.error) return result;
  const { failures = [], warnings = [] } = result;
  const returns = bugs.flatMap(({ id, kind, system, file, title, example }) => {
    const symptom = { kind, system: system ?? "", file, tick: example?.tick ?? 0 };
    const message = title.slice(`${system}: `.length);
    const again = failures.find((failure) => failsAgain({ ...symptom, message }, failure));
    return again ? `Bug ${id} is back. ${oneLine(failureText(again))}` : [];
  });
  // A fault that ends the game first would hide them.
  const lastTick = lastTickOf(bugs);
  const stop = failures.find(({ fatal, tick }) => fatal && tick <= lastTick);
  if (stop && returns.length === 0) returns.push(`The example was cut short. ${oneLine(failureText(stop))}`);
  const ok = returns.length === 0;
  const untried = bugs
    .filter(({ kind, system }) => kind === "invariant" && !invariants.includes(system ?? ""))
    .map(({ id, system }) => oneLine(`Bug ${id} was not tried: this code has no invariant ${system}.`));
  const message = ok ? "No fixed bug is back." : returns.join("\n");
  return { ...result, ok, message, warnings: [...warnings, ...untried] };
}
