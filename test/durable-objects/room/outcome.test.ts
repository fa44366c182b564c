import { SPECTATOR } from "tickreel";
import { expect, test } from "vitest";
import { CLOSE_CODES } from "../../../room/protocol/socket.ts";
import { verify } from "../../../room/replay/verify.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters } from "../counters.ts";

const failuresOf = (rig) => rig.segments().flatMap(({ failures }) => failures);

test("a bot that throws is switched off and flagged once, and the others play on", async () => {
  const bot = (_world, player) => {
    if (player !== "bot-2") throw new Error("lost");
    return [add()];
  };
  const rig = new RoomRig(counters({ bot }));
  const ann = await rig.connect("Ann");
  await rig.control({ action: "add-bot" });
  await rig.control({ action: "add-bot" });
  await rig.control({ action: "autoplay", player: ann.id, on: true });
  await rig.pass(1000);
  expect(ann.status).toMatchObject({ ended: null, autoplay: { [ann.id]: { on: false, by: "room" } } });
  expect([...ann.entities.values()].find(({ owner }) => owner === "bot-2").total).toBeGreaterThan(15);

  await rig.control({ action: "remove-bot", player: "bot-1" });
  expect(ann.status.players.map(({ id }) => id)).toEqual([ann.id, "bot-2"]);
  await expect(rig.control({ action: "remove-bot", player: ann.id })).rejects.toThrow("it has bot-2");
  expect(await rig.control({ action: "stop" })).toMatchObject({ ended: { reason: "stopped" } });
  expect(failuresOf(rig)).toMatchObject([0, 1].map(() => ({ system: "bot", fatal: false })));
  expect(await verify({ stream: rig.stream(), sandbox: rig.sandbox })).toMatchObject({ ok: true });
});

test("a visible that throws for spectators drops only them, and tells them nothing of why", async () => {
  const visible = (_world, player) => {
    if (player === SPECTATOR) throw new Error("the answer is 42");
    return true;
  };
  const rig = new RoomRig(counters({ spectators: 5, visible }));
  const ann = await rig.connect("Ann");
  await rig.pass(100);
  const watcher = await rig.connect("", undefined, { watch: true });
  await rig.pass(500);
  expect([watcher.closedWith, ann.closedWith, ann.status.ended]).toEqual([
    CLOSE_CODES.refused,
    undefined,
    null,
  ]);
  expect(JSON.stringify([watcher.messages, ann.messages])).not.toContain("answer");
  expect((await rig.connect("", undefined, { watch: true })).closedWith).toBe(CLOSE_CODES.refused);
  await rig.flush();
  expect(failuresOf(rig)).toMatchObject([{ system: "visible", message: "the answer is 42", fatal: false }]);
});

test("a spectator keeps no room open", async () => {
  const rig = new RoomRig(counters({ spectators: 1 }));
  const ann = await rig.connect("Ann");
  const watcher = await rig.connect("", undefined, { watch: true });
  ann.close(1000);
  await rig.pass(200);
  expect(watcher.status.ended).toEqual({ reason: "empty" });
});
