import { buildGame } from "../../cli/bundler/build-game.ts";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { fixtureGame } from "../support/cli.ts";
import { input, join, recordSession } from "../support/engine.ts";
import { apiOf } from "../support/ingest.ts";
import { startTestPlatform } from "../support/platform.ts";

/** Two players, three inputs. */
const CUES = [
  join(1, "b"),
  { ...join(2, "a"), name: "Ada <b>" },
  input(3, "b", { type: "move", dx: 1 }),
  input(200, "a", { type: "jump" }),
  input(700, "a", { type: "move", dx: -0.5 }),
];

const build = await buildGame(fixtureGame("hopper"));
const sandbox = localSandbox(loadInNode(build), build.info);
const { segments, states } = await recordSession(sandbox, { ticks: 900, cues: CUES, keepStates: true });

/** The real platform with hopper published, and 30 s of it: six segments, with keyframes in 0, 2 and 4. */
export async function startWithHopper(settings = {}) {
  const platform = await startTestPlatform(settings);
  await platform.client.publish(build);
  const bucket = await platform.miniflare.getR2Bucket("BUCKET");
  const keysOf = async (session: string) =>
    (await bucket.list({ prefix: `sessions/${session}/` })).objects.map(({ key }) => key);
  return { platform, api: apiOf(platform), build, segments, states, bucket, keysOf };
}
