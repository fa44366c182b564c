import { gzipSync } from "node:zlib";
import WebSocket from "ws";
import type { Platform } from "../../cli/platform/client.ts";
import { loadPredictorInNode } from "../../cli/sandbox/node.ts";
import type { OwnGame } from "../../cli/sources/own-game.ts";
import { connect } from "../../client/index.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { PredictedInput, Predictor } from "../../room/abi/predictor.ts";
import { GLOBALS_ID } from "../../room/engine/schema.ts";
import { route } from "../../room/protocol/http.ts";
import { openRecording } from "../../room/recording/file.ts";
import { readSegments, type Stream } from "../../room/recording/stream.ts";
import { readTakes, rebuildTake } from "../../room/replay/takes.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { median } from "../measure.ts";
import { type Client, WARM_UP_MS } from "./play.ts";

/** A frame counts as corrected where it moves one's own piece by more than this. */
const CORRECTED = 0.1;

export interface TickreelClient extends Client {
  session: string;
  /** By `seq`, the tick that each input was meant for, once the client had settled. */
  meant: Map<number, number>;
}

/** `tickreel/client`, as a bot in Node uses it. */
export async function joinTickreel(url: string, game: string, name: string): Promise<TickreelClient> {
  const room = await connect({ url, game, room: name, WebSocket });
  const settledMs = performance.now() + WARM_UP_MS;
  const meant = new Map<number, number>();
  room.feed.subscribe((news) => {
    if (news.type === "sent" && performance.now() > settledMs) meant.set(news.seq, news.tick ?? 0);
  });
  return {
    me: room.me,
    session: room.session,
    meant,
    draw: () => room.world(),
    send: (input) => room.send(input),
    onState: (listener) => room.on("update", () => listener(room.scene.mirror.get(GLOBALS_ID) ?? {})),
    leave: () => room.leave(),
  };
}

interface Rollback {
  frame: Frame;
  toTick: number;
  inputs: PredictedInput[];
}

/** A predictor that also notes what it was asked. */
function noting(predictor: Predictor, rollbacks: Rollback[]): Predictor {
  return {
    reset(frame) {
      rollbacks.push({ frame, toTick: frame.tick, inputs: [] });
      return predictor.reset(frame);
    },
    run(toTick, inputs) {
      Object.assign(rollbacks.at(-1) ?? {}, { toTick, inputs: [...inputs] });
      return predictor.run(toTick, inputs);
    },
  };
}

function timeRollbacks(predictor: Predictor, rollbacks: Rollback[]): number[] {
  return rollbacks.map(({ frame, toTick, inputs }) => {
    const startMs = performance.now();
    predictor.reset(frame);
    predictor.run(toTick, inputs);
    return performance.now() - startMs;
  });
}

async function lateness(stream: Stream, clients: TickreelClient[]): Promise<boolean[]> {
  const lates: boolean[] = [];
  for await (const { cues } of readSegments(stream)) {
    for (const cue of cues) {
      const meant =
        cue.type === "input" && clients.find(({ me }) => me === cue.player)?.meant.get(cue.seq ?? 0);
      if (typeof meant === "number") lates.push(cue.tick > meant);
    }
  }
  return lates;
}

/** What a session's recording says of its clients. */
export interface Review {
  corrections: number;
  correctedShare: number;
  lates: boolean[];
  hashes: boolean[];
  rollbackMs: number;
  /** For each player-minute: the track's own text, and its segments as they are stored. */
  trackText: number;
  trackStored: number;
}

/** Has the clients leave, and rebuilds their pictures from what the platform stored. */
export async function review(
  platform: Platform,
  { build, game }: OwnGame,
  clients: TickreelClient[],
): Promise<Review> {
  await Promise.all(clients.map((client) => client.leave()));
  const { stream } = await openRecording(
    await platform.bytes(route`/sessions/${clients[0]?.session ?? ""}/recording`),
  );
  const total = { corrections: 0, corrected: 0, frames: 0, text: 0, stored: 0 };
  const [hashes, rollbacksMs]: [boolean[], number[]] = [[], []];
  for (const take of await readTakes(stream)) {
    const { player } = take;
    const rollbacks: Rollback[] = [];
    const predictors = (): Predictor => noting(loadPredictorInNode(build, { player }), rollbacks);
    const sandbox = localSandbox(game, build.info, predictors);
    let lastTick = take.fromTick;
    for await (const step of rebuildTake(take, { stream, sandbox, explain: true })) {
      if (step.type === "hash") hashes.push(step.matches);
      else if (step.type === "picture" && step.picture) {
        const own = step.picture.entities.find(({ owner }) => owner === player)?.id;
        const isCorrected = step.shifts.some(
          ({ id, field, distance }) => id === own && field === "pos" && distance > CORRECTED,
        );
        total.corrected += Number(isCorrected);
        total.corrections += step.corrections.length;
        lastTick = step.picture.frameTick;
      }
    }
    total.frames += lastTick - take.fromTick;
    total.text += take.text.length;
    rollbacksMs.push(...timeRollbacks(loadPredictorInNode(build, { player }), rollbacks));
  }
  for await (const track of stream.tracks())
    if (track.header.kind === "seen") total.stored += gzipSync(JSON.stringify(track)).length;
  const minutes = total.frames / build.info.description.tickRate / 60;
  return {
    corrections: total.corrections,
    correctedShare: total.corrected / total.frames,
    lates: await lateness(stream, clients),
    hashes,
    rollbackMs: median(rollbacksMs),
    trackText: total.text / minutes,
    trackStored: total.stored / minutes,
  };
}
