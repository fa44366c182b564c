import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Bug, placeOf } from "../../room/protocol/bug.ts";
import { route } from "../../room/protocol/http.ts";
import { playPath } from "../address.ts";
import { request } from "../platform.ts";
import { BuildHash } from "../ui/build-hash.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatMoment, sentence } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import type { Tone } from "../ui/notice.tsx";
import { attempt } from "../ui/toast.tsx";

const TONES: Record<Bug["status"], Tone> = {
  regressed: "bad",
  open: "warn",
  unproven: "plain",
  fixed: "good",
};

const KINDS: Record<Bug["kind"], string> = {
  fault: "Fault",
  invariant: "Invariant",
  "view-error": "View error",
  report: "Report",
};

function replayPath({ game, example }: Bug, tick = example?.tick): string | undefined {
  return example ? playPath(game, { replay: example.session, tick }) : undefined;
}

/** Why the bug has its status. */
function Evidence({ bug, cause }: { bug: Bug; cause: Bug | undefined }): VNode | null {
  const { status, unproven, fixedBuild } = bug;
  if (cause)
    return (
      <div class="muted">
        Follows <bdi>{cause.title}</bdi>
      </div>
    );
  if (unproven) {
    const href = unproven.tick === null ? undefined : replayPath(bug, unproven.tick);
    return (
      <div class="muted">
        <a href={href}>{sentence(unproven.reason)}</a>
      </div>
    );
  }
  if (fixedBuild === null) return null;
  return (
    <div class="muted">
      {status === "fixed" ? "Fixed" : "Had been fixed"} by <BuildHash build={fixedBuild} />
    </div>
  );
}

interface DismissProps {
  bug: Bug;
  onDismiss(id: string): void;
}

function Dismiss({ bug, onDismiss }: DismissProps): VNode {
  const [confirming, setConfirming] = useState(false);
  const dismiss = async (): Promise<void> => {
    await request(route`/bugs/${bug.id}`, { method: "DELETE" });
    onDismiss(bug.id);
  };
  return (
    <>
      <IconButton labelled icon="trash" label="Dismiss" onClick={() => setConfirming(true)} />
      {confirming && (
        <Dialog
          title="Take this off the list?"
          action="Dismiss"
          dangerous
          onSubmit={() => {
            setConfirming(false);
            void attempt(dismiss);
          }}
          onCancel={() => setConfirming(false)}
        >
          <p>Its example is no longer kept or replayed. If it happens again, it is listed as a new bug.</p>
        </Dialog>
      )}
    </>
  );
}

function Row({ bug, cause, onDismiss }: DismissProps & { cause: Bug | undefined }): VNode {
  const { id, game, kind, title, status, sessions, firstBuild, lastBuild, lastSeenAt } = bug;
  const href = replayPath(bug);
  const place = placeOf(bug);
  return (
    <tr data-bug={id}>
      <th scope="row">
        <div class="session-title">
          <span class={`badge ${TONES[status]}`}>{status}</span>
          <span class="muted">
            {KINDS[kind]} in {game}
            {place && (
              <>
                , at{" "}
                <code>
                  <bdi>{place}</bdi>
                </code>
              </>
            )}
          </span>
        </div>
        <a class="bug-title" href={href}>
          <bdi>{title || "No text"}</bdi>
        </a>
        <Evidence bug={bug} cause={cause} />
      </th>
      <td class="number" data-label="Sessions">
        {sessions.toLocaleString("en")}
      </td>
      <td data-label="Last seen">{formatMoment(lastSeenAt)}</td>
      <td data-label="Builds">
        <BuildHash build={firstBuild} />
        {lastBuild !== firstBuild && (
          <>
            {" "}
            to <BuildHash build={lastBuild} />
          </>
        )}
      </td>
      <td>
        <div class="row-actions">
          <a
            class="button"
            href={href}
            aria-disabled={!href}
            title={href ? undefined : "None of its sessions is stored any more"}
          >
            <Icon name="play" /> Watch
          </a>
          <Dismiss bug={bug} onDismiss={onDismiss} />
        </div>
      </td>
    </tr>
  );
}

/** `all` holds the causes of the reports that are shown. */
export function BugTable({
  shown,
  all,
  onDismiss,
}: { shown: Bug[]; all: Bug[] } & Pick<DismissProps, "onDismiss">): VNode {
  return (
    <table class="sessions bugs">
      <thead>
        <tr>
          <th>Bug</th>
          <th class="number">Sessions</th>
          <th>Last seen</th>
          <th>Builds</th>
          <th aria-label="Actions" />
        </tr>
      </thead>
      <tbody>
        {shown.map((bug) => (
          <Row key={bug.id} bug={bug} cause={all.find(({ id }) => id === bug.cause)} onDismiss={onDismiss} />
        ))}
      </tbody>
    </table>
  );
}
