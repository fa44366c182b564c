import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Sample, TrackCut } from "../../room/recording/track.ts";
import { seriesColor } from "../ui/colors.ts";
import { countUpTo } from "./by-tick.ts";
import { Chart, type Lines } from "./chart.tsx";
import type { Replay } from "./recording.ts";
import type { ReplayPlayer } from "./replay-player.ts";
import type { ToolProps } from "./tools.tsx";

const MEASURES = { frameMs: "frame", drawMs: "draw", rttMs: "round trip" };
/** A longer silence is drawn as a break: the tab was hidden, or the player was away. */
const SILENCE_SECONDS = 2;
const USUAL_FRAME_MS = 1000 / 60;

const CUT_REASONS: Record<TrackCut["reason"], string> = {
  "too-large": "A track segment was over its limit",
  budget: "The session’s tracks reached their limit",
};

function linesOf(samples: Sample[], silence: number): Lines {
  const broken = samples.flatMap((sample, index): Sample[] => {
    const next = samples[index + 1];
    return next && next.tick > sample.tick + silence ? [sample, { tick: sample.tick + 1 }] : [sample];
  });
  const values = Object.keys(MEASURES).map((measure) => broken.map((sample) => sample[measure] ?? null));
  return [broken.map(({ tick }) => tick), ...values];
}

function Readings({ samples, player }: { samples: Sample[]; player: ReplayPlayer }): VNode {
  const { tick } = player.shown.value;
  const latest = samples[countUpTo(samples, tick) - 1];
  const sample = latest && tick - latest.tick <= SILENCE_SECONDS * player.tickRate ? latest : undefined;
  return (
    <span class="readings">
      {Object.entries(MEASURES).map(([measure, label], index) => (
        <span key={measure} style={{ "--series": seriesColor(index) }}>
          {label} <output>{sample?.[measure]?.toFixed(1) ?? "–"}</output>
        </span>
      ))}
      ms
    </span>
  );
}

/** Why there may be no perf track. */
function absenceOf({ live, damagedPlaces }: Replay): string {
  if (damagedPlaces > 0) return "none in what can be read";
  return live ? "not recorded yet" : "not recorded";
}

/** The frame, draw and round-trip times of one player's browser. */
export function PerfStrip({ state: { replay, player, contents } }: ToolProps): VNode | null {
  const { perf, players } = contents.value ?? {};
  const perfCuts = replay.stream.trackCuts.filter(({ kind }) => kind === "perf");
  const producers = [...new Set([...(perf?.keys() ?? []), ...perfCuts.map(({ producer }) => producer)])];
  const [producer = producers[0], choose] = useState<string>();
  const samples = perf?.get(producer ?? "");
  const cut = perfCuts.find((candidate) => candidate.producer === producer);
  const lines = useMemo(() => samples && linesOf(samples, SILENCE_SECONDS * player.tickRate), [samples]);
  if (!players) return null;
  return (
    <figure class="perf" aria-label="Perf track">
      <figcaption>
        <span>Perf{producer === undefined && `: ${absenceOf(replay)}`}</span>
        {producer !== undefined && (
          <select
            aria-label="Whose browser"
            value={producer}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {producers.map((id) => (
              <option key={id} value={id}>
                {players.get(id) || id}
              </option>
            ))}
          </select>
        )}
        {cut && (
          <span class="badge warn" title={CUT_REASONS[cut.reason]}>
            Cut at the limit, at tick {cut.tick}
          </span>
        )}
        <span class="grows" />
        {samples && <Readings samples={samples} player={player} />}
      </figcaption>
      {lines && <Chart lines={lines} range={player.range} logAbove={USUAL_FRAME_MS} />}
    </figure>
  );
}
