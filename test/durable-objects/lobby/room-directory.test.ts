import { expect, test } from "vitest";
import { MAX_ROOMS_PER_GAME } from "../../../durable-objects/limits.ts";
import { RoomDirectory } from "../../../durable-objects/lobby/room-directory.ts";

function lobby() {
  const rows = new Map();
  const storage = {
    get: (key) => rows.get(key),
    keys: () => [...rows.keys()],
    async write(changes) {
      for (const [key, text] of changes) text === undefined ? rows.delete(key) : rows.set(key, text);
    },
  };
  const clock = { now: 0 };
  const open = () => new RoomDirectory(storage, () => clock.now);
  return { directory: open(), open, clock };
}

test("players who ask at once fill one room before the next", async () => {
  const { directory } = lobby();
  const [a, b, c, d, e] = await Promise.all([1, 2, 3, 4, 5].map(() => directory.join(2)));
  expect([b, d, new Set([a, c, e]).size]).toEqual([a, c, 3]);
});

test("a promised seat is not counted twice once taken, and is offered again if it never is", async () => {
  const { directory, clock } = lobby();
  const room = await directory.join(2);
  await directory.register(room, 2);
  await directory.announce(room, { players: 1, free: 1 });
  expect(await directory.join(2)).toBe(room);
  expect(await directory.join(2)).not.toBe(room);
  clock.now += 6000;
  expect(await directory.join(2)).toBe(room);
});

test("the fullest open room is offered, also after a restart", async () => {
  const { directory, open } = lobby();
  await directory.announce("quiet", { players: 1, free: 7 });
  await directory.announce("locked", { players: 5, free: 0 });
  await directory.announce("busy", { players: 3, free: 5 });
  expect(await open().join(8)).toBe("busy");
});

test("a game's rooms are capped, until one closes or falls silent", async () => {
  const { directory, clock } = lobby();
  for (let index = 0; index < MAX_ROOMS_PER_GAME; index++) await directory.register(`room-${index}`, 0);
  await expect(directory.register("more", 2)).rejects.toMatchObject({ code: "too-many" });
  await expect(directory.join(2)).rejects.toMatchObject({ code: "too-many" });
  await directory.announce("room-0", null);
  await directory.register("more", 2);
  clock.now += 170_000;
  await directory.announce("more", { players: 1, free: 1 });
  clock.now += 20_000;
  expect(await directory.list()).toEqual([{ room: "more", players: 1, open: true }]);
});
