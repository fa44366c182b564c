import type { VNode } from "preact";
import type { Description } from "../../room/abi/description.ts";
import type { Failure } from "../../room/abi/entry.ts";
import { firstChangedPart } from "../../room/replay/changed-parts.ts";
import type { Mismatch } from "../../room/replay/difference.ts";
import { displayValue, failureText } from "../../room/replay/wording.ts";
import { nameOfSubject } from "../replay/subject.ts";
import type { ToolProps } from "../replay/tools.tsx";
import { formatApart, formatMoment } from "../ui/format.ts";
import { ErrorNotice, Progress, Warnings } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";
import { buildName, playedBuilds } from "./builds.ts";
import { Comparison, CURRENT, firstText } from "./comparison.tsx";
import type { OtherRun } from "./other-run.ts";

const MAX_LISTED = 100;

function BuildPicker({ state }: ToolProps): VNode {
  const { choice } = state.part(Comparison);
  const { game, header } = state.replay.stream;
  // Without the list, the current build can still be chosen, and that says what is wrong.
  const { value: played = new Map<string, number>() } = useAnswer(() => playedBuilds(game), [game]);
  const hashes = new Set([...played.keys(), choice.value || CURRENT]);
  return (
    <select
      aria-label="Compare with"
      value={choice.value ?? ""}
      onChange={({ currentTarget }) => {
        choice.value = currentTarget.value || undefined;
      }}
    >
      <option value="">{choice.value ? "No other build" : "Choose a build…"}</option>
      <option value={CURRENT}>The current build</option>
      {[...hashes]
        .filter((hash) => hash !== CURRENT && hash !== header.build)
        .map((hash) => (
          <option key={hash} value={hash}>
            {buildName(hash)}
            {played.has(hash) && ` · ${formatMoment(played.get(hash) ?? 0)}`}
          </option>
        ))}
    </select>
  );
}

/** A mismatch's name, and its value on each side. Of a large value, that is the first part that differs. */
function cellsOf(description: Description, mismatch: Mismatch): string[] {
  const { def, id, field, expected, actual } = mismatch;
  if (field === null) return [`${def} ${id}`, String(expected ?? "absent"), String(actual ?? "absent")];
  const [ours, theirs] = [expected, actual].map((value) => displayValue(description, mismatch, value));
  const { path, before, after } = firstChangedPart(ours, theirs);
  const name = nameOfSubject({ def: def ?? "", id: id ?? 0, field: field + path });
  return [name, ...(path || typeof ours === "string" ? [before, after] : formatApart(ours, theirs))];
}

function DifferingRow({ state, mismatch }: ToolProps & { mismatch: Mismatch }): VNode {
  const [name, before, after] = cellsOf(state.replay.files.description, mismatch);
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>{before}</td>
      <td>{after}</td>
    </tr>
  );
}

function Differing({ state, run }: ToolProps & { run: OtherRun }): VNode | null {
  if (!state.differing.value) return null;
  const { tick, mismatches } = state.differing.value;
  const as = state.player.viewer.value === null ? "" : ", as sent to this player";
  return (
    <section>
      <h2>
        At tick {tick}
        {as}
      </h2>
      {mismatches.length === 0 ? (
        <p class="muted">No field differs.</p>
      ) : (
        <table aria-label="Differing fields">
          <thead>
            <tr>
              <td />
              <th>Recorded</th>
              <th>{buildName(run.hash)}</th>
            </tr>
          </thead>
          <tbody>
            {mismatches.slice(0, MAX_LISTED).map((mismatch) => (
              <DifferingRow key={`${mismatch.id} ${mismatch.field}`} state={state} mismatch={mismatch} />
            ))}
          </tbody>
        </table>
      )}
      {mismatches.length > MAX_LISTED && <p class="muted">and {mismatches.length - MAX_LISTED} more</p>}
    </section>
  );
}

function Findings({ state, run }: ToolProps & { run: OtherRun }): VNode {
  const { first, range, failure, recordedFailure, hash } = run;
  const { player, check } = state;
  const [divergence] = check.value?.divergences ?? [];
  const goTo = (tick: number): VNode => (
    <button type="button" class="small" onClick={() => player.visit(tick)}>
      Go to tick {tick}
    </button>
  );
  const verdictOf = (side: string, found: Failure | undefined): VNode => (
    <p>
      <span class="muted">{side}:</span>{" "}
      <bdi class={found && "bad-text"}>{found ? failureText(found) : "Nothing fails."}</bdi>
    </p>
  );
  return (
    <>
      <section aria-label="First difference">
        <h2>First difference {first && goTo(first.tick)}</h2>
        <p>
          <bdi>
            {firstText(state, run) ??
              `None. Ticks ${range.fromTick} to ${range.toTick} give every field that both builds have the same value.`}
          </bdi>
        </p>
        <Warnings warnings={run.warnings} />
        {divergence && (
          <Warnings
            warnings={[
              `The recorded build itself diverges at tick ${divergence.tick}, so the change of code may not be the cause.`,
            ]}
          />
        )}
      </section>
      {(failure || recordedFailure) && (
        <section aria-label="First failure">
          <h2>First failure</h2>
          {verdictOf("Recorded", recordedFailure)}
          {verdictOf(buildName(hash), failure)}
        </section>
      )}
      <Differing state={state} run={run} />
    </>
  );
}

function Outcome({ state }: ToolProps): VNode {
  const { choice, hash, lookUpError, run } = state.part(Comparison);
  const { value, error = lookUpError.value } = run.outcome.value;
  if (value) return <Findings state={state} run={value} />;
  if (error !== undefined) return <ErrorNotice title="Could not compare" error={error} />;
  if (choice.value && hash.value !== state.replay.stream.header.build)
    return <Progress label="Playing the inputs on that build…" />;
  return (
    <section>
      <p class="muted">
        {choice.value
          ? "That is the build which recorded this session. Save a change under tickreel dev, or publish one, and it appears here."
          : "Play this session’s inputs on another build, beside the recorded one, and see where the two first differ."}
      </p>
    </section>
  );
}

/** The session on its own build and on another. */
export function CompareTool({ state }: ToolProps): VNode {
  return (
    <div class="compare sections">
      <BuildPicker state={state} />
      <Outcome state={state} />
    </div>
  );
}
