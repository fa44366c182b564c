import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { openRecording } from "../../../room/recording/file.ts";
import { verify } from "../../../room/replay/verify.ts";
import { localSandbox } from "../../../room/sandbox/local.ts";
import { recordSession } from "../../support/engine.ts";
import { buildProbe } from "../../support/game-folder.ts";
import { apiOf, refused } from "../../support/ingest.ts";
import { startTestPlatform } from "../../support/platform.ts";

const SECRET = "a remark for the author alone";
const build = await buildProbe(`world.globals.out = world.tick; // ${SECRET}`, "", {
  "view.ts": `export default () => {}; // ${SECRET}`,
});
const { hash } = build.info;
const sandboxOf = (each) => localSandbox(loadInNode(each), each.info);
const { segments } = await recordSession(sandboxOf(build), { ticks: 20, cues: [] });

test.each([
  ["private", false],
  ["lan", false],
  ["local", true],
])("on a %s platform, the source reaches its owner and never a link's holder", async (access, isOpen) => {
  const platform = await startTestPlatform({ access });
  const api = apiOf(platform);
  await platform.client.publish(build);
  await api.store(segments, "s", { game: "probe" });
  const link = new URL((await api.call("POST", "/sessions/s/link")).url).search;
  const without = async (path) => Buffer.from(await (await fetch(new URL(path, platform.url))).arrayBuffer());
  const hasSecret = (bytes) => (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).includes(SECRET);

  const owners = await openRecording(await api.bytes("/sessions/s/recording"));
  expect(owners.build.source.files["game.ts"]).toContain(SECRET);
  expect(hasSecret(await without("/sessions/s/recording"))).toBe(isOpen);
  const others = [`/builds/${hash}`, `/builds/${hash}/view`, `/builds/${hash}/source`, "/sessions/s"];
  for (const path of [...others, ...others.map((each) => each + link), `/sessions/s/recording${link}`])
    expect([path, hasSecret(await without(path))]).toEqual([path, false]);
  const linked = await openRecording(await without(`/sessions/s/recording${link}`));
  expect(await verify({ stream: linked.stream, sandbox: sandboxOf(linked.build) })).toMatchObject({
    ok: true,
  });
  if (!isOpen) return;

  // A build that is mended keeps its source, and takes no other.
  const bucket = await platform.miniflare.getR2Bucket("BUCKET");
  await bucket.put((await bucket.list({ prefix: `builds/${hash}` })).objects[0].key, "damaged");
  expect(await platform.client.storeBuild(linked.build)).toMatchObject({ mended: true });
  expect(hasSecret(await without("/sessions/s/recording"))).toBe(true);
  const other = JSON.parse(Buffer.from((await buildProbe("")).source.bytes).toString());
  expect(await api.call("PUT", `/builds/${hash}/source`, other)).toEqual(refused(400, "invalid-build"));
});
