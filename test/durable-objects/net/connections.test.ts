import { expect, test } from "vitest";
import { TickreelError } from "../../../room/errors.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters } from "../counters.ts";

const SECRET = "swordfish";
const leak = () => {
  throw new Error(`the answer is ${SECRET}`);
};
const later = (world) => world.tick > 2 && leak();

test.each([
  ["setup", { setup: leak }],
  ["onJoin", { onJoin: leak }],
  ["onInput", { onInput: leak }],
  ["a system", { systems: { [SECRET]: later } }],
  ["visible", { visible: (world) => !later(world) }],
  ["an invariant", { invariants: { [SECRET]: () => SECRET } }],
])("only the owner learns how %s failed", async (_where, overrides) => {
  const rig = new RoomRig(counters(overrides));
  const a = await rig.connect("a");
  a.input(add());
  await rig.pass(500);
  expect(rig.room.status().failure.message).toContain(SECRET);
  expect(JSON.stringify(a.messages)).not.toContain(SECRET);
  expect(a.status.ended).toEqual(rig.room.status().ended);
});

test("players learn that a fault ended the game, and at which tick", async () => {
  const rig = new RoomRig(counters({ systems: { later } }));
  const a = await rig.connect("a");
  await rig.pass(500);
  expect(a.status).toMatchObject({
    ended: { reason: "fault" },
    failure: { tick: 3, fatal: true, line: null },
  });
});

test.each(["game-fault", "game-stuck", "invalid-build", "unavailable"])(
  "a world that cannot be opened (%s) is explained to the operator alone",
  async (code) => {
    const rig = new RoomRig(counters());
    rig.hooks.call = () => Promise.reject(new TickreelError(code, SECRET));
    const a = await rig.connect("a");
    expect(a.messages).toEqual([{ type: "error", code, message: expect.not.stringContaining(SECRET) }]);
    expect(rig.warnings.join()).toContain(SECRET);
  },
);
