import { failureLines } from "../../room/replay/wording.ts";
import type { SavedRecording } from "../files/save-recording.ts";
import { print } from "./output.ts";
import { shellWord } from "./shell-word.ts";

type Findings = Pick<SavedRecording, "failures" | "shrinkable"> & { file: string };

/** The command that shrinks a recording, if its failure can be shrunk. */
function shrinkCommand({ file, shrinkable }: Findings): string | null {
  const small = `${file.replace(/\.tickreel$/, "")}.small.tickreel`;
  return shrinkable ? `tickreel shrink ${shellWord(file)} --out ${shellWord(small)}` : null;
}

/** What `--json` says of a new recording. */
export function findingsJson(findings: Findings): object {
  const { shrinkable: _, ...rest } = findings;
  return { ok: findings.failures.length === 0, ...rest, shrink: shrinkCommand(findings) };
}

/** Prints a new recording's failures, if it has any, and the next step. */
export function printFindings(findings: Findings): void {
  const shrink = shrinkCommand(findings);
  if (findings.failures.length > 0) print("", ...failureLines(findings.failures));
  if (shrink) print("", "To find the inputs that matter:", `  ${shrink}`);
}
