import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type SessionItem, sessionItemSchema } from "../../room/protocol/session.ts";
import { counted, formatBytes, formatDuration } from "../../room/units.ts";
import { playPath, withQuery } from "../address.ts";
import { downloadRecording, downloadStateTable } from "../download.ts";
import { ask, request, sessionPath } from "../platform.ts";
import { BuildHash, SHORT_HASH } from "../ui/build-hash.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatMoment, formatResult } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { attempt } from "../ui/toast.tsx";

/** A row shows this many flags or players, and folds the rest away. */
const SHOWN_FLAGS = 1;
const SHOWN_PLAYERS = 4;

interface RowProps {
  session: SessionItem;
  /** The owner has changed a session. Without an item, it was deleted. */
  onChange(id: string, item?: SessionItem): void;
}

function Badges({ session }: { session: SessionItem }): VNode {
  const { id, game, live, watchable, complete, kept, flagged, flags, gaps } = session;
  return (
    <>
      {live && <span class="badge live">Live</span>}
      {!watchable && <span class="badge warn">Not watchable yet</span>}
      {flagged && (
        <a class="badge bad" href={playPath(game, { replay: id, tick: flags[0]?.tick })}>
          Flagged{flags.length > 1 && ` ×${flags.length}`}
        </a>
      )}
      {watchable && !live && !complete && (
        <span class="badge warn">Incomplete: {gaps.length > 0 ? counted(gaps.length, "gap") : "no end"}</span>
      )}
      {kept && <span class="badge good">Kept</span>}
    </>
  );
}

/** The first few items, and the rest behind a line that opens them. */
function Folded({ items, shown }: { items: VNode[]; shown: number }): VNode {
  return (
    <>
      {items.slice(0, shown)}
      {items.length > shown && (
        <details>
          <summary class="muted">{items.length - shown} more</summary>
          {items.slice(shown)}
        </details>
      )}
    </>
  );
}

function Flags({ session: { id, game, flags, names } }: { session: SessionItem }): VNode {
  const links = flags.map(({ tick, kind, message, player }) => (
    <a class="flag" href={playPath(game, { replay: id, tick })}>
      <strong>{kind}</strong>
      {player !== undefined && (
        <>
          {" "}
          by <bdi>{names[player] || player}</bdi>
        </>
      )}{" "}
      at tick {tick}
      {message && ": "}
      <bdi>{message}</bdi>
    </a>
  ));
  return <Folded items={links} shown={SHOWN_FLAGS} />;
}

function Actions({ session, onChange }: RowProps): VNode {
  const { id, game, kept, live, watchable } = session;
  const [confirming, setConfirming] = useState(false);
  const [exporting, setExporting] = useState(false);
  const toggleKeep = async (): Promise<void> =>
    onChange(id, await ask(sessionItemSchema, sessionPath(id, "/keep"), { method: kept ? "DELETE" : "PUT" }));
  const remove = async (): Promise<void> => {
    await request(sessionPath(id), { method: "DELETE" });
    onChange(id);
  };
  const exportTable = async (): Promise<void> => {
    if (exporting || !watchable) return;
    setExporting(true);
    await downloadStateTable(id);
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
        data-once
        onClick={() => attempt(toggleKeep)}
      />
      <IconButton
        labelled="Download"
        icon="download"
        label="Download the recording"
        data-once
        onClick={() => downloadRecording(id)}
      />
      <IconButton
        labelled="Parquet"
        icon="table"
        label="Export as Parquet"
        aria-disabled={!watchable || exporting}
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
            void attempt(remove, "Deleting…");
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
  const playerNames = players.map((player, index) => (
    <span key={player}>
      <a class="muted" href={withQuery("/", { player })}>
        <bdi>{names[player] || player}</bdi>
      </a>
      {index < players.length - 1 && ", "}
    </span>
  ));
  const result = formatResult(session.result, names);
  return (
    <tr data-session={id}>
      <th scope="row">
        <div class="session-title">
          <strong>{game}</strong> <Badges session={session} />
        </div>
        <div class="muted">
          {formatMoment(startedAt)} · <code>{id}</code>
        </div>
        {result && (
          <div class="result">
            <span class="muted">Result</span> <bdi>{result}</bdi>
          </div>
        )}
        <Flags session={session} />
      </th>
      <td class="number" data-label="Length">
        {formatDuration(durationMs / 1000)}
      </td>
      <td class="names" data-label="Players">
        {players.length} <Folded items={playerNames} shown={SHOWN_PLAYERS} />
      </td>
      <td class="number" data-label="Inputs">
        {inputs.toLocaleString("en")}
      </td>
      <td class="number" data-label="Size">
        {formatBytes(bytes)}
      </td>
      <td class="build" data-label="Build">
        <BuildHash build={build} />{" "}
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

export function SessionTable({
  sessions,
  onChange,
}: { sessions: SessionItem[] } & Pick<RowProps, "onChange">): VNode {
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
