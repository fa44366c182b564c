/*
 * Shows that pyarrow, pandas, Polars and Spark each read a dataset exactly, and runs the Python of docs/recipes.md.
 * It needs Python with those four, and Java: PYTHON=/path/to/python npx tsx test/readers/check.ts
 */
import { deepStrictEqual } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { TABLES } from "../../analysis/table/names.ts";
import { startHost } from "../../bench/host.ts";
import { exportDataset } from "../../cli/export/dataset.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { loadOwnGame } from "../../cli/sources/own-game.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { join as joins } from "../support/engine.ts";
import { ingestAll, perfTrack, storeSession } from "../support/stored-session.ts";

const GAMES = [
  { folder: "test/readers", out: "everything", ticks: [2600, 0, 40] },
  { folder: "games/sumo", out: "dataset", ticks: [600, 900] },
];

const host = await startHost();
try {
  for (const { folder, out, ticks: lengths } of GAMES) {
    const game = await loadOwnGame(join(PACKAGE_ROOT, folder));
    const { name } = game.build.info.description;
    const live = {};
    for (const [index, ticks] of lengths.entries()) {
      const session = `${name}-${index}`;
      const bots = ["ann", "bo"];
      const cues = bots.map((bot) => joins(1, bot));
      const { states, segments } = await storeSession(host.client, game, {
        session,
        ticks,
        cues,
        bots,
        keepStates: true,
      });
      const samples = index === 0 ? [{ tick: 1, frameMs: 16.6, drawMs: null, rttMs: 38 }] : [];
      if (index === 0) await ingestAll(host.client, name, [perfTrack(session, "ann", samples)]);
      live[session] = { states, segments, samples };
    }
    const options = { game: name, tables: [...TABLES], out: join(host.folder, out), onProgress() {} };
    const { failed, warnings } = await exportDataset(host.client, options);
    deepStrictEqual([...failed, ...warnings], []);
    writeFileSync(join(host.folder, `${name}.json`), stringifyExact(live));
  }

  const largest = join(
    host.folder,
    "everything/state/game_slug=everything/played_on=2026-12-23/everything-0.parquet",
  );
  const { row_groups } = await parquetMetadataAsync(await asyncBufferFromFile(largest));
  const codecs = new Set(
    row_groups.flatMap(({ columns }) => columns.map(({ meta_data }) => meta_data.codec)),
  );
  deepStrictEqual(
    codecs,
    new Set(["SNAPPY", "ZSTD", "UNCOMPRESSED"]),
    "the check must meet every kind of chunk",
  );

  const script = [join(PACKAGE_ROOT, "test/readers/check.py"), join(PACKAGE_ROOT, "docs/recipes.md")];
  execFileSync(process.env.PYTHON ?? "python3", script, { cwd: host.folder, stdio: "inherit" });
} finally {
  await host.close();
}
