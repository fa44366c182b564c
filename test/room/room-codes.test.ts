import { expect, test } from "vitest";
import { ROOM_PATTERN } from "../../room/names.ts";
import { canonicalRoom, isRoomCode, randomRoomCode, readRoomCode } from "../../room/room-codes.ts";

test("a code with one character changed, dropped or doubled is still taken for a code", () => {
  const code = "K3X-9F-2AB";
  const places = [...code].flatMap((character, index) => (character === "-" ? [] : index));
  const typos = places.flatMap((at) =>
    ["", code[at].repeat(2), "O", "l", "7"].map((typed) => code.slice(0, at) + typed + code.slice(at + 1)),
  );
  expect(typos.filter((typo) => !isRoomCode(typo))).toEqual([]);
});

test("the names that makers give rooms are not, and keep their case", () => {
  const names = ["friends", "Team-1234", "tug-of-war", "one-on-one", "red-vs-blue", "ROOM1234", "my-2v2-map"];
  expect(names.filter(isRoomCode)).toEqual([]);
  expect(names.map(canonicalRoom)).toEqual(names);
  expect(canonicalRoom("k3x-9f-2ab")).toBe("K3X-9F-2AB");
});

test("a new code is a room's name, and each of its eight places takes 32 characters", () => {
  const codes = Array.from({ length: 2000 }, randomRoomCode);
  expect(codes.filter((code) => !isRoomCode(code) || !ROOM_PATTERN.test(code))).toEqual([]);
  const counts = [...codes[0]].map((_, at) => new Set(codes.map((code) => code[at])).size);
  expect(counts).toEqual([32, 32, 32, 1, 32, 32, 1, 32, 32, 32]);
});

test.each([" k3x 9f 2a0 ", "K3X9F2AO", "k3x–9f–2ao"])("%j is read as the code that was meant", (typed) => {
  expect(readRoomCode(typed)).toBe("K3X-9F-2A0");
});
