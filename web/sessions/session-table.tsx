import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { TABLE_FILES } from "../../analysis/table/names.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { counted, formatBytes, formatDuration } from "../../room/units.ts";
import { playPath } from "../address.ts";
import { download } from "../download.ts";
import { request, sessionPath } from "../platform.ts";
import { Dialog } from "../ui/dialog.tsx";
import { formatMoment } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { attempt, toast } from "../ui/toast.tsx";

const SHORT_HASH = 7;
const FLAGS_IN_HINT = 5;

interface RowProps {
  session: SessionItem;
  onChange(): void;
}

function Badges({ session }: { session: SessionItem }): VNode {
  const { id, game, live, watchable, complete, kept, flagged, flags, gaps } = session;
  const hint = flags
    .slice(0, FLAGS_IN_HINT)
    .map(({ tick, kind, message }) => `${kind} at tick ${tick}: ${message}`);
  return (
    <>
      {live && <span class="badge live">Live</span>}
      {!watchable && (
        <span class="badge warn" title="Its first keyframe or its build has not arrived">
          Not watchable yet
        </span>
      )}
      {flagged && (
        <a
          class="badge bad"
          title={hint.join("\n")}
          href={playPath(game, { replay: id, tick: flags[0]?.tick })}
        >
          Flagged{flags.length > 1 && ` ×${flags.length}`}
        </a>
      )}
      {watchable && !live && !complete && (
        <span
          class="badge warn"
          title={gaps.length > 0 ? `It has ${counted(gaps.length, "gap")}` : "Its end has not arrived"}
        >
          Incomplete
        </span>
      )}
      {kept && <span class="badge good">Kept</span>}
    </>
  );
}

function Actions({ session, onChange }: RowProps): VNode {
  const { id, game, kept, live, watchable } = session;
  const [confirming, setConfirming] = useState(false);
  const [exporting, setExporting] = useState(false);
  const change = (method: "PUT" | "DELETE", rest?: string): Promise<void> =>
    attempt(() => request(sessionPath(id, rest), { method }).then(onChange));
  const exportTable = async (): Promise<void> => {
    setExporting(true);
    toast("Building the table…");
    await attempt(() => download(sessionPath(id, `/${TABLE_FILES.state}`), `${id}.state.parquet`));
    setExporting(false);
  };
  return (
    <div class="row-actions">
      <a
        class="button"
        href={watchable ? playPath(game, { replay: id }) : undefined}
        aria-disabled={!watchable}
      >
        <Icon name="play" /> Watch
      </a>
      <IconButton
        labelled
        class={kept ? "shrinks kept" : "shrinks"}
        icon="keep"
        label={kept ? "Unkeep" : "Keep"}
        onClick={() => change(kept ? "DELETE" : "PUT", "/keep")}
      />
      <IconButton
        labelled="Download"
        icon="download"
        label="Download the recording"
        onClick={() => attempt(() => download(sessionPath(id, "/recording"), `${id}.tickreel`))}
      />
      <IconButton
        labelled="Parquet"
        icon="table"
        label="Export as Parquet"
        disabled={!watchable || exporting}
        onClick={exportTable}
      />
      <IconButton labelled icon="trash" label="Delete" onClick={() => setConfirming(true)} />
      {confirming && (
        <Dialog
          title="Delete this session?"
          action="Delete"
          dangerous
          onSubmit={() => {
            setConfirming(false);
            void change("DELETE");
          }}
          onCancel={() => setConfirming(false)}
        >
          <p>
            The recording <code>{id}</code> of {game} goes for good, with its tracks and tables.
            {kept && " It is marked as kept."}
            {live && " It is still being played."}
          </p>
        </Dialog>
      )}
    </div>
  );
}

function Row({ session, onChange }: RowProps): VNode {
  const { id, game, startedAt, durationMs, players, names, inputs, bytes, build, git } = session;
  const playerNames = players.map((player) => names[player] || player).join(", ");
  return (
    <tr data-session={id}>
      <th scope="row">
        <div class="session-title">
          <strong>{game}</strong> <Badges session={session} />
        </div>
        <div class="muted">
          {formatMoment(startedAt)} · <code>{id}</code>
        </div>
      </th>
      <td class="number" data-label="Length">
        {formatDuration(durationMs / 1000)}
      </td>
      <td class="names" data-label="Players" title={playerNames}>
        {players.length} <bdi class="muted">{playerNames}</bdi>
      </td>
      <td class="number" data-label="Inputs">
        {inputs.toLocaleString("en")}
      </td>
      <td class="number" data-label="Size">
        {formatBytes(bytes)}
      </td>
      <td class="build" data-label="Build">
        <code title={build}>{build === OBSERVED_BUILD ? build : build.slice(0, SHORT_HASH)}</code>{" "}
        {git && (
          <div class="muted" title={`Commit ${git.commit}${git.dirty ? ", with uncommitted changes" : ""}`}>
            git <code>{git.commit.slice(0, SHORT_HASH)}</code>
            {git.dirty && "*"}
          </div>
        )}
      </td>
      <td>
        <Actions session={session} onChange={onChange} />
      </td>
    </tr>
  );
}

export function SessionTable({ sessions, onChange }: { sessions: SessionItem[]; onChange(): void }): VNode {
  return (
    <table class="sessions">
      <thead>
        <tr>
          <th>Session</th>
          <th class="number">Length</th>
          <th>Players</th>
          <th class="number">Inputs</th>
          <th class="number">Size</th>
          <th>Build</th>
          <th aria-label="Actions" />
        </tr>
      </thead>
      <tbody>
        {sessions.map((session) => (
          <Row key={session.id} session={session} onChange={onChange} />
        ))}
      </tbody>
    </table>
  );
}
