import { type Cue, countInputs } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import { TickreelError } from "../errors.ts";
import { randomName } from "../names.ts";
import { recordHeadless } from "../recording/headless.ts";
import type { Segment } from "../recording/segment.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { minimize } from "./minimize.ts";
import { requireInputs } from "./other-code.ts";
import { openAt, runScript, type Start, startedAtOf } from "./start.ts";
import { failureText } from "./wording.ts";

/** With fewer inputs the failure may come later than it did. It is waited for this much longer, within the session. */
const PATIENCE_SECONDS = 300;

export interface ShrinkOptions {
  stream: Stream;
  sandbox: Sandbox;
  /** Take the first failure at or after this tick. */
  fromTick?: number;
  onProgress?(progress: { inputs: number; trials: number }): void;
}

export interface Shrunk {
  session: string;
  /** As it happens in the new session, whose last tick is its own. */
  failure: Failure;
  cues: Cue[];
  /** How many inputs led up to the failure in the source. */
  inputsBefore: number;
  trials: number;
  segments: Segment[];
}

/** A failure, with an unbroken run of cues that leads to it. */
interface Case {
  start: Start;
  cues: Cue[];
  target: Failure;
  /** The failures that came before it. */
  earlier: Failure[];
  lastTick: number;
}

/** Messages are not compared, since they hold values and ids that change as inputs go. */
function isSameFailure(a: Failure, b: Failure): boolean {
  if (a.kind !== b.kind || a.system !== b.system || a.file !== b.file || a.line !== b.line) return false;
  return a.line !== null || a.kind === "invariant" || a.message === b.message;
}

async function findCase(stream: Stream, fromTick: number): Promise<Case> {
  let run: (Omit<Case, "target"> & { target?: Failure }) | undefined;
  let lost: Failure | undefined;
  for await (const { header, keyframe, seed, cues, failures } of readSegments(stream)) {
    if (run?.lastTick !== header.startTick) {
      if (run?.target) break;
      run = keyframe && { start: { keyframe, seed }, cues: [], earlier: [], lastTick: header.startTick };
    }
    lost ??= run ? undefined : failures.find(({ tick }) => tick >= fromTick);
    if (!run) continue;
    run.lastTick = header.endTick;
    if (run.target) continue;
    for (const cue of cues) run.cues.push(cue);
    for (const failure of failures) if (failure.tick < fromTick) run.earlier.push(failure);
    run.target = failures.find(({ tick }) => tick >= fromTick);
  }
  if (run?.target) return { ...run, target: run.target };
  const { session } = stream.header;
  if (lost) {
    throw new TickreelError(
      "out-of-range",
      `the failure at tick ${lost.tick} is in a gap of session ${session}`,
    );
  }
  const where = fromTick > 0 ? ` at or after tick ${fromTick}` : "";
  throw new TickreelError(
    "no-failure",
    `session ${session} has no fault or broken invariant${where}, so there is nothing to shrink; state what looks wrong as an invariant, and record again`,
  );
}

/** Finds the fewest inputs that still bring about a session's failure, and records them as a new session. */
export async function shrink({ stream, sandbox, fromTick = 0, onProgress }: ShrinkOptions): Promise<Shrunk> {
  requireInputs(stream, "shrink");
  const { start, cues: recorded, target, earlier, lastTick } = await findCase(stream, fromTick);
  if (recorded.some((cue) => cue.type === "fault" && isSameFailure(cue.failure, target))) {
    const message = `${target.system} does not run in a replay, so its fault cannot be shrunk. ${failureText(target)}`;
    throw new TickreelError("no-failure", message);
  }
  let failure = target;
  let trials = 0;
  let inputs = countInputs(recorded);

  async function trial(cues: Cue[], toTick: number): Promise<Cue[] | undefined> {
    onProgress?.({ inputs, trials: ++trials });
    const simulation = await openAt(sandbox, start);
    try {
      for (;;) {
        const { tick, ended, failures } = await runScript(simulation, { toTick, cues, stopAtFailure: true });
        // A failure that the session never had would make the result a story about something else.
        const news = failures.find(
          (met) => isSameFailure(met, target) || !earlier.some((old) => isSameFailure(old, met)),
        );
        if (news && isSameFailure(news, target)) {
          const played = cues.filter((cue) => cue.tick <= tick);
          [failure, inputs] = [news, countInputs(played)];
          return played;
        }
        if (news || ended || tick >= toTick) return undefined;
      }
    } finally {
      await simulation.close();
    }
  }

  const leadUp = recorded.filter(({ tick }) => tick <= target.tick);
  let cues = await trial(leadUp, target.tick);
  if (!cues) {
    const message = `the failure at tick ${target.tick} does not happen again on replay; \`tickreel verify\` says why`;
    throw new TickreelError("no-failure", message);
  }
  // Most trials fail, and a failed one runs to the end, so the longer wait is kept until few cues are left.
  const patientTick = Math.min(lastTick, target.tick + Math.ceil(PATIENCE_SECONDS * stream.header.tickRate));
  for (const toTick of new Set([target.tick, patientTick])) {
    cues = await minimize(cues, (candidate) => trial(candidate, toTick));
  }

  const session = randomName();
  const startedAt = startedAtOf(stream, start.keyframe.tick);
  const options = { session, startedAt, build: sandbox.info, seed: start.seed };
  const segments: Segment[] = [];
  const played = recordHeadless(await openAt(sandbox, start), options, { toTick: failure.tick, cues });
  for await (const segment of played) segments.push(segment);
  return { session, failure, cues, inputsBefore: countInputs(leadUp), trials, segments };
}
