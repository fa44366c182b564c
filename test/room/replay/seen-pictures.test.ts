import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { readTrack, TrackWriter } from "../../../room/picture/track.ts";
import { readSegments } from "../../../room/recording/stream.ts";
import { SeenPictures } from "../../../room/replay/seen-pictures.ts";
import { fixtureGame } from "../../support/cli.ts";
import { Link } from "../../support/link.ts";

const walkersOf = (still) => still.picture.entities.filter(({ def }) => def === "walker");

/** The take with each of its steps replaced by some. */
function edited(take, edit) {
  const writer = new TrackWriter();
  for (const step of [...readTrack(take.text)].flatMap(edit)) writer.add(step);
  return { ...take, text: writer.take() };
}

test("what the client drew is given in any order, and is vouched for only where its hashes confirm it", async () => {
  const link = new Link(await buildGame(fixtureGame("stray")));
  const ann = await link.join();
  await link.pass(2000);
  const aimed = ann.world;
  ann.room.send({ type: "walk", speed: 3 });
  await link.pass(2000);
  const hiddenAt = ann.world.tick;
  ann.isHidden = true;
  await link.pass(3000);
  ann.isHidden = false;
  await link.pass(7000);
  const { takes, ...source } = await link.end();
  const drawnAt = (tick) => ann.pictures.findLast(({ world }) => world.tick === tick).world.all("walker");

  const pictures = new SeenPictures(takes, source);
  for (const tick of [270, 260, 20, 21, 200, hiddenAt]) {
    const still = await pictures.find({ tick });
    expect([still.verdict, walkersOf(still)]).toEqual(["verified", drawnAt(tick)]);
  }
  expect(await pictures.find({ tick: hiddenAt + 40 })).toBeUndefined();
  expect(await pictures.find({ tick: 1000 })).toBeUndefined();
  for await (const { cues } of readSegments(source.stream)) {
    for (const cue of cues.filter(({ type }) => type === "input"))
      expect(walkersOf(await pictures.find(cue))).toEqual(aimed.all("walker"));
  }

  const verdicts = async (edit) => {
    let hashes = 0;
    const take = edited(takes[0], (step) => (step.type === "hash" ? edit(step, ++hashes) : step));
    const other = new SeenPictures([take], source);
    const found = [];
    for (let tick = 20; tick <= 80; tick += 20) found.push((await other.find({ tick })).verdict);
    return found;
  };
  expect(await verdicts((step, nth) => (nth === 2 ? { ...step, hash: 1 } : step))).toEqual([
    "verified",
    "differs",
    "differs",
    "verified",
  ]);
  expect(await verdicts((step, nth) => (nth > 1 ? [] : step))).toEqual([
    "verified",
    "unhashed",
    "unhashed",
    "unhashed",
  ]);
  expect.assertions(11);
});
