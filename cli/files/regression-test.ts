import { dirname, relative, resolve, sep } from "node:path";
import type { Failure } from "../../room/abi/entry.ts";
import { oneLine } from "../../room/one-line.ts";

export interface RegressionTest {
  /** Paths of the test, the recording that it plays and the game's folder. */
  test: string;
  recording: string;
  game: string;
  toTick: number;
  /** The failure that the test guards against, if any. */
  failure: Failure | undefined;
}

/** A failure's message may hold a player's text, so all that varies is written as a string literal. */
function literal(text: string): string {
  return oneLine(JSON.stringify(text));
}

/** The source of a vitest test. With a failure it passes once that is gone; without, while play stays the same. */
export function regressionTest({ test, recording, game, toTick, failure }: RegressionTest): string {
  const path = (target: string): string =>
    literal(
      relative(dirname(resolve(test)), target)
        .split(sep)
        .join("/"),
    );
  const open = `openReplay(here(${path(recording)}), here(${path(game)})`;
  const lines = failure
    ? [
        `test(${literal(`no longer fails in ${failure.system}: ${failure.message}`)}, async () => {`,
        `  const replay = await ${open}, {`,
        "    allowSchemaChange: true,",
        "  });",
        `  replay.seek(${toTick});`,
        "  expect(replay.failures).toEqual([]);",
      ]
    : [
        `test("plays to tick ${toTick} as it was recorded", async () => {`,
        `  const replay = await ${open});`,
        `  replay.seek(${toTick});`,
        "  expect(replay.failures).toEqual([]);",
        "  expect(replay.divergences).toEqual([]);",
      ];
  return [
    'import { resolve } from "node:path";',
    'import { openReplay } from "tickreel/testing";',
    'import { expect, test } from "vitest";',
    "",
    "const here = (path) => resolve(import.meta.dirname, path);".replace(
      "(path)",
      /\.[cm]?ts$/.test(test) ? "(path: string)" : "(path)",
    ),
    "",
    ...lines,
    "}, 60_000);",
    "",
  ].join("\n");
}
