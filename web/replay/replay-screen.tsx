import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { coverageOf } from "../../room/recording/stream.ts";
import { parameter } from "../address.ts";
import { download } from "../download.ts";
import { sessionPath } from "../platform.ts";
import { freeKey } from "../stage/keys.ts";
import { Stage } from "../stage/stage.tsx";
import { Tabs } from "../ui/controls.tsx";
import { formatMoment, sentence } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { Banner, ErrorNotice } from "../ui/notice.tsx";
import { PanelButton, usePanel } from "../ui/panel.tsx";
import { attempt, copyLink } from "../ui/toast.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { useAnswer } from "../use-answer.ts";
import { Inspector } from "./inspector.tsx";
import { describeMark, type Mark, marksOf, toneOf } from "./marks.ts";
import type { Subject } from "./passes.ts";
import { PerfStrip } from "./perf-strip.tsx";
import { nameOfSubject, Plot } from "./plot.tsx";
import type { Replay } from "./recording.ts";
import { keepAddress, linkTo, startAtAddress } from "./replay-address.ts";
import { ReplayLog } from "./replay-log.tsx";
import { ReplayPlayer } from "./replay-player.ts";
import { countUpTo, surveyOf } from "./survey.ts";
import { Lanes, Timeline } from "./timeline.tsx";
import { pressKey, Transport } from "./transport.tsx";
import { useCheck, Verdict } from "./verdict.tsx";

const MAX_PLOTS = 3;

function ViewerPicker({ player, names }: { player: ReplayPlayer; names: Map<string, string> }): VNode {
  const viewer = player.viewer.value;
  const stranger = viewer !== null && !names.has(viewer);
  return (
    <select
      class="viewer"
      aria-label="Point of view"
      value={viewer ?? ""}
      onChange={(event) => player.lookAs(event.currentTarget.value || null)}
    >
      <option value="">See all</option>
      {[...names].map(([id, name]) => (
        <option key={id} value={id}>
          See as {name || id}
        </option>
      ))}
      {stranger && <option value={viewer}>See as {viewer} (not a player)</option>}
    </select>
  );
}

function Picture({ replay, player, marks }: { replay: Replay; player: ReplayPlayer; marks: Mark[] }): VNode {
  const { tick } = player.shown.value;
  const [playing, viewer, error] = [player.playing.value, player.viewer.value, player.error.value];
  const first = marks[countUpTo(marks, tick - 1)];
  const mark = !playing && first?.tick === tick ? first : undefined;
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const key = freeKey(event);
      if (key && pressKey(key, player, marks)) event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [player, marks]);
  return (
    <Stage
      files={replay.files}
      scene={player.scene}
      me={viewer ?? ""}
      playing={false}
      onMessage={(message) => message.type === "key" && pressKey(message.key, player, marks)}
      banners={mark && <Banner tone={toneOf(mark)}>{sentence(describeMark(mark))}</Banner>}
    >
      {error !== undefined && <ErrorNotice title="The replay failed" error={error} />}
    </Stage>
  );
}

/** The viewer, once its recording is open. */
export function ReplayScreen({ replay }: { replay: Replay }): VNode {
  const { stream, item, files } = replay;
  const { session, startedAt } = stream.header;
  const live = item?.live ?? false;
  const player = useMemo(() => new ReplayPlayer(replay, parameter("as") || null), [replay]);
  const survey = useAnswer(() => surveyOf(replay.background.stream), [replay]).value;
  const { check, error } = useCheck(replay, player);
  const marks = useMemo(() => marksOf(survey, check), [survey, check]);
  const [plots, setPlots] = useState<Subject[]>([]);
  const panel = usePanel(true);

  useEffect(() => {
    startAtAddress(player);
    return () => player.pause();
  }, [player]);
  useEffect(() => item && keepAddress(session, player), [player]);

  const togglePlot = (subject: Subject): void => {
    const others = plots.filter((plot) => nameOfSubject(plot) !== nameOfSubject(subject));
    setPlots(others.length < plots.length ? others : [...plots, subject].slice(-MAX_PLOTS));
  };
  const status = (
    <>
      <span class="muted subtitle">
        {formatMoment(startedAt)} · <code>{session}</code>
      </span>
      <Verdict check={check} error={error} live={live} />
    </>
  );
  const panes = {
    Entities: (
      <Inspector
        player={player}
        description={files.description}
        checksums={survey?.checksums}
        plots={plots}
        onPlot={togglePlot}
      />
    ),
    Log: survey && <ReplayLog log={survey.log} player={player} />,
  };

  return (
    <div class="screen">
      <TopBar title={stream.game} status={status}>
        {survey && survey.names.size > 0 && <ViewerPicker player={player} names={survey.names} />}
        {item && (
          <>
            <IconButton
              labelled
              icon="link"
              label="Link to this tick"
              onClick={() => copyLink(linkTo(item.game, session, player), "Copied a link to this tick")}
            />
            <IconButton
              class="square quiet wide-only"
              icon="download"
              label="Download the recording"
              onClick={() =>
                attempt(() => download(sessionPath(session, "/recording"), `${session}.tickreel`))
              }
            />
          </>
        )}
        <PanelButton {...panel} />
      </TopBar>
      <Picture replay={replay} player={player} marks={marks} />
      {panel.open && (
        <aside class="panel" aria-label="Details">
          <Tabs panes={panes} />
        </aside>
      )}
      <footer class="deck">
        <Lanes player={player}>
          {plots.map((subject) => (
            <Plot
              key={nameOfSubject(subject)}
              replay={replay}
              player={player}
              subject={subject}
              onClose={() => togglePlot(subject)}
            />
          ))}
          <Timeline
            player={player}
            phases={survey?.phases ?? []}
            marks={marks}
            gaps={(check ?? coverageOf(stream)).gaps}
          />
          {survey && <PerfStrip survey={survey} cuts={stream.trackCuts} live={live} player={player} />}
        </Lanes>
        <Transport player={player} />
      </footer>
    </div>
  );
}
