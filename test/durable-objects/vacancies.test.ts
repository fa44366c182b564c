import { expect, test } from "vitest";
import { MAX_ROOMS_PER_GAME } from "../../durable-objects/limits.ts";
import { Vacancies } from "../../durable-objects/vacancies.ts";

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
  const open = () => new Vacancies(storage, () => clock.now);
  return { vacancies: open(), open, clock };
}

test("players who ask at once fill one room before the next", async () => {
  const { vacancies } = lobby();
  const [a, b, c, d, e] = await Promise.all([1, 2, 3, 4, 5].map(() => vacancies.join(2)));
  expect([b, d, new Set([a, c, e]).size]).toEqual([a, c, 3]);
});

test("a promised seat is not counted twice once taken, and is offered again if it never is", async () => {
  const { vacancies, clock } = lobby();
  const room = await vacancies.join(2);
  await vacancies.open(room, 2);
  await vacancies.announce(room, { players: 1, free: 1 });
  expect(await vacancies.join(2)).toBe(room);
  expect(await vacancies.join(2)).not.toBe(room);
  clock.now += 6000;
  expect(await vacancies.join(2)).toBe(room);
});

test("the fullest open room is offered, also after a restart", async () => {
  const { vacancies, open } = lobby();
  await vacancies.announce("quiet", { players: 1, free: 7 });
  await vacancies.announce("locked", { players: 5, free: 0 });
  await vacancies.announce("busy", { players: 3, free: 5 });
  expect(await open().join(8)).toBe("busy");
});

test("a game's rooms are capped, until one closes or falls silent", async () => {
  const { vacancies, clock } = lobby();
  for (let index = 0; index < MAX_ROOMS_PER_GAME; index++) await vacancies.open(`room-${index}`, 0);
  await expect(vacancies.open("more", 2)).rejects.toMatchObject({ code: "too-many" });
  await expect(vacancies.join(2)).rejects.toMatchObject({ code: "too-many" });
  await vacancies.announce("room-0", null);
  await vacancies.open("more", 2);
  clock.now += 170_000;
  await vacancies.announce("more", { players: 1, free: 1 });
  clock.now += 20_000;
  expect(await vacancies.list()).toEqual([{ room: "more", players: 1, open: true }]);
});
