import type { InputCue } from "../../room/abi/cue.ts";
import type { Frame } from "../../room/abi/frame.ts";
import { seededRandom } from "../../room/engine/random.ts";
import { parseExact } from "../../room/exact-json.ts";
import type { Lag } from "../../room/protocol/lag.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { type Stream, streamOf } from "../../room/recording/stream.ts";
import { type SeenPart, TRACK_FORMAT, type TrackSegment } from "../../room/recording/track.ts";
import { Playback } from "../../room/replay/playback.ts";
import type { OwnGame } from "../sources/own-game.ts";
import { LaggedClient } from "./client.ts";

/** A client hands over a part each second, and a room stores about this many together. */
const PARTS_PER_SEGMENT = 30;

/** Gives each input the `seq` that a client would have, and lists them by player. It changes no outcome. */
function numberInputs(segments: Segment[]): Map<string, InputCue[]> {
  const byPlayer = new Map<string, InputCue[]>();
  for (const cue of segments.flatMap(({ cues }) => cues)) {
    if (cue.type !== "input") continue;
    const inputs = byPlayer.get(cue.player) ?? [];
    cue.seq = inputs.push(cue);
    byPlayer.set(cue.player, inputs);
  }
  return byPlayer;
}

function tracksOf(session: string, producer: string, startTick: number, parts: SeenPart[]): TrackSegment[] {
  return Array.from({ length: Math.ceil(parts.length / PARTS_PER_SEGMENT) }, (_, seq) => ({
    header: { format: TRACK_FORMAT, session, kind: "seen", producer, seq, startTick },
    samples: [],
    parts: parts.slice(seq * PARTS_PER_SEGMENT, (seq + 1) * PARTS_PER_SEGMENT),
  }));
}

/** Shows a headless session to a client for each player, over a simulated network. Gives it with their tracks. */
export async function watchWithLag(
  game: OwnGame,
  played: AsyncIterable<Segment>,
  lag: Lag,
  seed: number,
): Promise<Stream> {
  const segments: Segment[] = [];
  for await (const segment of played) segments.push(segment);
  const inputsOf = numberInputs(segments);
  const stream = streamOf(game.build.info.description.name, segments);
  const generator = seededRandom(seed);
  const clients: { player: string; tick: number; client: LaggedClient }[] = [];
  const playback = new Playback(stream, game.sandbox);
  await playback.seek(0);
  for (const { header, cues } of segments) {
    const joins = cues.filter((cue) => cue.type === "join");
    for (let tick = header.startTick + 1; tick <= header.endTick; tick++) {
      for (const { player } of joins.filter((join) => join.tick === tick)) {
        const options = {
          game,
          player,
          inputs: inputsOf.get(player) ?? [],
          lag,
          random: () => generator.next(),
        };
        clients.push({ player, tick, client: new LaggedClient(options, tick) });
      }
      // Playing on, unlike a seek, never skips to a keyframe.
      for await (const _step of playback.play({ fromTick: tick - 1, toTick: tick }));
      const viewers = clients.map(({ player, client }) => ({ player, ack: client.ackAt(tick) }));
      for (const [index, text] of (await playback.simulation.visibleTo(viewers)).entries()) {
        // The engine wrote it, as JSON.
        clients[index]?.client.send(parseExact(String(text)) as Frame);
      }
    }
  }
  await playback.close();
  for (const { client } of clients) client.close();
  return {
    ...stream,
    async *tracks() {
      for (const { player, tick, client } of clients)
        yield* tracksOf(stream.header.session, player, tick, client.parts);
    },
  };
}
