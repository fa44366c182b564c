import { expect, test } from "vitest";
import { RoomDirectory } from "../../../durable-objects/lobby/room-directory.ts";

const DAY = 86_400_000;
const visitor = { address: "home", continent: "EU", capped: true };
const from = (address, more = {}) => ({ ...visitor, address, ...more });
const seated = (players, free, more = {}) => ({ players, free, connected: players, build: "b", ...more });

function lobby() {
  const rows = new Map();
  const storage = {
    get: (key) => rows.get(key),
    keys: (prefix) => [...rows.keys()].filter((key) => key.startsWith(prefix)),
    async write(changes) {
      for (const [key, text] of changes) text === undefined ? rows.delete(key) : rows.set(key, text);
    },
  };
  const clock = { now: 0 };
  const open = () => new RoomDirectory(storage, () => clock.now);
  const directory = open();
  const join = (more = {}, at = directory) =>
    at.join({ visitor, maxPlayers: 2, options: undefined, ...more });
  /** A quick-match room that others cannot be sent to until it says so. */
  async function match(more = {}) {
    const room = await join({ maxPlayers: 1, ...more });
    await directory.register(room, visitor, 0);
    await directory.announce(room, seated(1, 0));
    return room;
  }
  return { directory, open, clock, rows, join, match };
}

test("players who ask at once fill one room before the next", async () => {
  const { join } = lobby();
  const [a, b, c, d, e] = await Promise.all([1, 2, 3, 4, 5].map(() => join()));
  expect([b, d, new Set([a, c, e]).size]).toEqual([a, c, 3]);
});

test("a promised seat is not counted twice once taken, and is offered again if it never is", async () => {
  const { directory, clock, join } = lobby();
  const room = await join();
  await directory.register(room, visitor, 2);
  await directory.announce(room, seated(1, 1));
  expect(await join()).toBe(room);
  expect(await join()).not.toBe(room);
  clock.now += 6000;
  expect(await join()).toBe(room);
});

test("the fullest open room is offered, also after a restart, but one on the player's continent first", async () => {
  const { directory, open, join, match } = lobby();
  const [quiet, locked, busy] = [await match(), await match(), await match()];
  const far = await match({ visitor: from("away", { continent: "OC" }) });
  await directory.announce(quiet, seated(1, 7));
  await directory.announce(locked, seated(5, 0));
  await directory.announce(busy, seated(3, 5));
  await directory.announce(far, seated(2, 6));
  expect(await join({}, open())).toBe(busy);
  expect(await join({ visitor: from("away", { continent: "OC" }) })).toBe(far);
  expect(await join({ visitor: from("away", { continent: "AF" }) })).toBe(busy);
});

test("quick match offers only rooms that it made, with equal options", async () => {
  const { directory, join } = lobby();
  const code = await directory.createPrivate(visitor, { map: "yard" });
  const dunes = await join({ options: { map: "dunes" } });
  expect(await directory.register(dunes, visitor, 2)).toEqual({ map: "dunes" });
  expect(await directory.register(code, visitor, 2)).toEqual({ map: "yard" });
  expect(await directory.register("friends", visitor, 2)).toBeUndefined();
  for (const room of [code, "friends"]) await directory.announce(room, seated(1, 5));
  expect([code, "friends", dunes]).not.toContain(await join({ options: { map: "yard" } }));
  expect([code, "friends", dunes]).not.toContain(await join());
  await expect(directory.watch(visitor, undefined)).rejects.toMatchObject({ code: "not-found" });
  await directory.announce(dunes, seated(1, 1));
  expect(await join({ options: { map: "dunes" } })).toBe(dunes);
  expect(await directory.watch(visitor, undefined)).toBe(dunes);
});

test("options are equal whatever the order of their keys", async () => {
  const { join } = lobby();
  const room = await join({ options: { rules: { jokers: true, decks: 2 } } });
  expect(await join({ options: { rules: { decks: 2, jokers: true } } })).toBe(room);
});

test("a game's rooms are capped, until one closes or falls silent, or the owner raises the cap", async () => {
  const { directory, open, clock, join } = lobby();
  for (let index = 0; index < 200; index++) await directory.register(`room-${index}`, from(`${index}`), 0);
  await expect(directory.register("more", visitor, 2)).rejects.toMatchObject({ code: "too-many" });
  await expect(join()).rejects.toThrow("this game has 200 live rooms");
  await directory.announce("room-0", null);
  await directory.register("more", visitor, 2);
  await directory.setCaps({ maxRooms: 201 });
  await open().register("and-more", visitor, 2);
  clock.now += 170_000;
  await directory.announce("more", seated(1, 1));
  clock.now += 20_000;
  expect(await directory.list()).toMatchObject([{ room: "more", players: 1, open: true }]);
});

test("one address opens 40 live rooms and 100 sleeping matches, which outlast silence", async () => {
  const { directory, clock } = lobby();
  const asleep = seated(2, 0, { asleep: { until: 30 * DAY, isMatch: true } });
  for (let index = 0; index < 40; index++) await directory.register(`room-${index}`, visitor, 0);
  await expect(directory.register("more", visitor, 0)).rejects.toThrow(
    "this address has opened 40 live rooms",
  );
  await directory.register("theirs", from("away"), 0);
  await directory.register("owners", { ...visitor, capped: false }, 0);
  for (let index = 0; index < 40; index++) await directory.announce(`room-${index}`, asleep);
  clock.now += DAY;
  for (let index = 40; index < 100; index++) {
    await directory.register(`room-${index}`, visitor, 0);
    await directory.announce(`room-${index}`, asleep);
  }
  await expect(directory.register("more", visitor, 0)).rejects.toThrow("100 sleeping matches");
  expect(await directory.list()).toHaveLength(100);
});

test("wrong codes are rate-limited, and an address past the limit does not learn of a right one", async () => {
  const { directory, clock } = lobby();
  const code = await directory.createPrivate(visitor, undefined);
  for (let guess = 0; guess < 30; guess++) {
    await directory.requireCode(code, visitor);
    await expect(directory.requireCode("AAA-AA-AAA", visitor)).rejects.toThrow("no such room");
  }
  await expect(directory.requireCode(code, visitor)).rejects.toMatchObject({ code: "too-many" });
  await directory.requireCode(code, from("away"));
  clock.now += 2000;
  await directory.requireCode(code, visitor);
});

test("a code lasts while its room is open and for a week more, and then nothing of it is stored", async () => {
  const { directory, clock, rows } = lobby();
  const code = await directory.createPrivate(visitor, { map: "yard" });
  await directory.register(code, visitor, 2);
  await directory.announce(code, seated(2, 0, { asleep: { until: 30 * DAY, isMatch: true } }));
  clock.now += 20 * DAY;
  await directory.requireCode(code, visitor);
  await directory.announce(code, null);
  clock.now += 6 * DAY;
  await directory.requireCode(code, visitor);
  clock.now += DAY;
  await expect(directory.requireCode(code, visitor)).rejects.toMatchObject({ code: "not-found" });
  expect(rows.size).toBe(0);
});

test("one address cannot use up a game's codes by entering each room that it makes", async () => {
  const { directory, clock, join } = lobby();
  for (let count = 0; count < 1000; count++) {
    const code = await directory.createPrivate(visitor, undefined);
    await directory.register(code, visitor, 2);
    await directory.announce(code, null);
  }
  await expect(directory.createPrivate(visitor, undefined)).rejects.toThrow("1000 private rooms");
  await directory.createPrivate(from("away"), undefined);
  await join();
  clock.now += 7 * DAY;
  await directory.createPrivate(visitor, undefined);
});
