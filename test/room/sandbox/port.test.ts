import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { TickreelError } from "../../../room/errors.ts";
import { portSandbox } from "../../../room/sandbox/port.ts";
import { serveGame } from "../../../room/sandbox/serve-game.ts";
import { decodeMessage, encodeMessage } from "../../../room/sandbox/wire.ts";
import { buildProbe } from "../../support/game-folder.ts";

const build = await buildProbe("");
const game = loadInNode(build);

afterEach(() => vi.useRealTimers());

test("calls keep their order over a port that delays the first the longest", async () => {
  const serve = serveGame(() => game);
  const delays = [0, 30, 20, 0];
  const port = (request) =>
    new Promise((resolve) => setTimeout(() => resolve(serve(request)), delays.shift()));
  const simulation = await portSandbox(port, build.info).create(1);
  const outcomes = await Promise.all([1, 2, 3].map((toTick) => simulation.run({ toTick, cues: [] })));
  expect(outcomes.map(({ tick }) => tick)).toEqual([1, 2, 3]);
});

test("a simulation that was closed or abandoned is lost, and one in use is kept", async () => {
  vi.useFakeTimers();
  const sandbox = portSandbox(
    serveGame(() => game, { idleMs: 1000 }),
    build.info,
  );
  const [closed, abandoned, used] = await Promise.all([1, 2, 3].map(sandbox.create));
  await closed.close();
  await expect(closed.checksum()).rejects.toMatchObject({ code: "simulation-lost" });
  vi.advanceTimersByTime(600);
  const checksum = await used.checksum();
  vi.advanceTimersByTime(600);
  await sandbox.create(4);
  await expect(abandoned.checksum()).rejects.toMatchObject({ code: "simulation-lost" });
  expect(await used.checksum()).toBe(checksum);
});

test("an error of the build's own class arrives as the host's, with its code", async () => {
  const broken = new Function(`return ${build.code.replace('name: "probe"', 'name: "Not a slug"')}`)();
  const error = await portSandbox(
    serveGame(() => broken({})),
    build.info,
  )
    .create(1)
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TickreelError);
  expect(error.code).toBe("invalid-game");
});

test("any message survives the wire exactly", () => {
  const leaf = fc.oneof(
    fc.double(),
    fc.bigInt(),
    fc.string({ unit: "binary" }),
    fc.constantFrom(null, "$c:Int32Array:4", "\ud800"),
    fc.uint8Array(),
    fc.int32Array(),
    fc.float64Array(),
    fc.bigInt64Array(),
  );
  const message = fc.array(
    fc.dictionary(fc.oneof(fc.string(), fc.nat(9).map(String)), leaf, { noNullPrototype: true }),
  );
  fc.assert(
    fc.property(message, (sent) => void expect(decodeMessage(encodeMessage(sent).buffer)).toEqual(sent)),
    { seed: 1 },
  );
});
