import { expect, test } from "vitest";
import { observedSandbox } from "../../../recorder/sandbox.ts";
import { field } from "../../../room/engine/index.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { checkInvariants } from "../../../room/replay/check.ts";
import { extract } from "../../../room/replay/extract.ts";
import { shrink } from "../../../room/replay/shrink.ts";
import { verify } from "../../../room/replay/verify.ts";
import { why } from "../../../room/replay/why.ts";
import { listWrites } from "../../../room/replay/writes.ts";
import { observed } from "../../support/observed.ts";

const session = await observed(
  { entities: { car: { gear: field.int() } }, keyframeSeconds: 5 },
  (recorder) => {
    for (let tick = 1; tick <= 400; tick++)
      recorder.frame(tick < 390 ? [{ def: "car", id: 7, gear: tick < 123 ? 1 : 2 }] : []);
  },
);

test("why gives the tick and the values, and says what it cannot know", async () => {
  const ask = (tick) => why({ ...session, id: 7, field: "gear", tick });
  expect(await ask(350)).toMatchObject({
    tick: 123,
    before: 1,
    after: 2,
    system: null,
    warnings: [expect.stringContaining("observed")],
  });
  expect(await ask(100)).toMatchObject({ tick: 1, type: "spawn", after: 1 });
  expect(await ask(400)).toMatchObject({ tick: 390, type: "despawn", before: 2 });
});

test("the list of writes has every tick at which the value changed", async () => {
  const { writes, warnings } = await listWrites({ ...session, id: 7, field: "gear", tick: 400 });
  expect(writes).toMatchObject([
    { tick: 1, type: "spawn", before: null, after: 1 },
    { tick: 123, type: "write", before: 1, after: 2 },
    { tick: 390, type: "despawn", before: 2, after: null },
  ]);
  expect(warnings).toEqual([expect.stringContaining("observed")]);
});

test("an extract opens by itself, and verify says what it cannot know", async () => {
  const segments = [];
  const part = await extract(session.stream, session.sandbox, { fromTick: 70, toTick: 130 });
  for await (const segment of part.segments) segments.push(segment);
  const stream = streamOf("rally", segments);
  expect(await verify({ stream, sandbox: await observedSandbox(stream) })).toMatchObject({
    ok: true,
    message: expect.stringContaining("cannot be known"),
  });
});

test("whatever needs inputs is refused", async () => {
  const { stream, sandbox } = session;
  for (const work of [
    () => shrink(session),
    () => checkInvariants(stream, sandbox),
    () => verify({ ...session, other: sandbox }),
  ]) {
    await expect(work()).rejects.toMatchObject({ code: "observed-session" });
  }
});
