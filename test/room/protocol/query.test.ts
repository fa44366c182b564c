import { expect, onTestFinished, test, vi } from "vitest";
import { momentSchema } from "../../../room/protocol/query.ts";

const NOON = Date.UTC(2027, 2, 10, 12);

test.each([
  ["2027-03-10", Date.UTC(2027, 2, 10)],
  ["2027-03-10T12:00", NOON],
  ["2027-03-10T12:00:00", NOON],
  ["2027-03-10T12:00:00.250Z", NOON + 250],
  ["2027-03-10T14:00+02:00", NOON],
  ["2027-03-10T14:00:00 02:00", NOON],
  ["2027-03-10T07:00:00-05:00", NOON],
  ["2027-03-10 12:00", NOON],
  ["2027-03-10 12:00:00", NOON],
  [`${NOON}`, NOON],
  [NOON, NOON],
  ["12h", Date.UTC(2027, 2, 10)],
  ["1.5d", Date.UTC(2027, 2, 9)],
  ["0.0004s", NOON],
  ["99999d", 0],
  ["1969-07-20", 0],
])("the moment %s is read in UTC", (text, moment) => {
  vi.setSystemTime(NOON);
  onTestFinished(() => vi.useRealTimers());
  expect(momentSchema({ edge: "since" }).parse(text)).toBe(moment);
});

test.each(["", "soon", "7y", "-1d", "2027-02-30", "10/03/2027", "2027", "20270310"])(
  "%j is not a moment",
  (text) => {
    expect(momentSchema({ edge: "since" }).safeParse(text).error?.message).toMatch("an ISO date");
  },
);

test.each([
  ["2027-03-10", Date.UTC(2027, 2, 11) - 1],
  ["2027-03-10 12:00", NOON + 59_999],
  ["2027-03-10T14:00:00+02:00", NOON],
])("until %s takes in all of the day or minute that it names", (text, moment) => {
  expect(momentSchema({ edge: "until" }).parse(text)).toBe(moment);
});
