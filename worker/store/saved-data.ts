import { and, asc, desc, eq, inArray, isNotNull, or, sql } from "drizzle-orm";
import type { StoredSaves } from "../../durable-objects/host.ts";
import type { FieldValues } from "../../room/abi/seed.ts";
import { applySave } from "../../room/engine/saved-data.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { randomName } from "../../room/names.ts";
import type { Ranking, SaveBatch } from "../../room/protocol/players.ts";
import type { Env } from "../env.ts";
import { anyOf, database, inChunks, jsonRows, runBatch } from "./database.ts";
import { saveCursors, savedPlayers, savedValues } from "./schema.ts";

/** A write fails when another room's got in between, and may have committed though it failed. Reading again tells which. */
const ATTEMPTS = 4;

type PlayerRow = typeof savedPlayers.$inferSelect;

/** These players' values and rows, and how far those sessions' changes are applied, all at one moment. */
export async function readSaved(
  env: Env,
  game: string,
  { players, sessions }: { players: string[]; sessions: string[] },
): Promise<StoredSaves & { rows: Map<string, PlayerRow> }> {
  const db = database(env);
  const [rows, fields, cursors] = await db.batch([
    db
      .select()
      .from(savedPlayers)
      .where(and(eq(savedPlayers.game, game), inArray(savedPlayers.player, anyOf(players)))),
    db
      .select()
      .from(savedValues)
      .where(and(eq(savedValues.game, game), inArray(savedValues.player, anyOf(players)))),
    db
      .select()
      .from(saveCursors)
      .where(inArray(saveCursors.session, anyOf(sessions))),
  ]);
  const valuesOf = (id: string): FieldValues =>
    Object.fromEntries(
      fields.flatMap(({ player, field, value }) => (player === id ? [[field, parseExact(value)]] : [])),
    );
  return {
    rows: new Map(rows.map((row) => [row.player, row])),
    values: new Map(rows.map(({ player }) => [player, valuesOf(player)])),
    appliedThrough: new Map(cursors.map(({ session, tick }) => [session, tick])),
  };
}

function scoreOf(value: unknown): number | null {
  const score = typeof value === "bigint" ? Number(value) : value;
  return typeof score === "number" && Number.isFinite(score) ? score : null;
}

async function tryToApply(
  env: Env,
  game: string,
  { session, fields, names, operations }: SaveBatch,
): Promise<void> {
  const named = [...new Set(operations.map(({ player }) => player))];
  const { rows, values, appliedThrough } = await readSaved(env, game, {
    players: named,
    sessions: [session],
  });
  const due = operations.filter(({ tick }) => tick > (appliedThrough.get(session) ?? -1));
  const tick = due.at(-1)?.tick;
  if (tick === undefined) return;

  const next = new Map<string, FieldValues>();
  for (const operation of due) {
    const { player } = operation;
    next.set(player, applySave(fields, next.get(player) ?? values.get(player) ?? {}, operation));
  }
  const touched = [...next].map(([player, after]) => ({ player, before: values.get(player) ?? {}, after }));
  const written = touched.flatMap(({ player, before, after }) =>
    Object.entries(after)
      .filter(([field, value]) => !Object.is(value, before[field]))
      .map(([field, value]) => [player, field, stringifyExact(value), scoreOf(value)]),
  );
  const renamed = touched.flatMap(({ player, before, after }) =>
    Object.keys(before).flatMap((field) => (Object.hasOwn(after, field) ? [] : [[player, field]])),
  );
  const seen = touched.map(({ player }) => {
    const row = rows.get(player);
    return [player, names[player] ?? row?.name ?? player, row?.version ?? null];
  });

  const db = database(env);
  // A version that has moved since it was read gives a null, which fails the whole batch.
  const nextVersion = sql`iif((select version from saved_players where game = ${game} and player = value ->> 0)
    is value ->> 2, ${randomName()}, null)`;
  await runBatch(env, [
    ...inChunks(seen).map((chunk) =>
      db
        .insert(savedPlayers)
        .select(
          sql`select ${game}, value ->> 0, value ->> 1, ${nextVersion} from ${jsonRows(chunk)} where true`,
        )
        .onConflictDoUpdate({
          target: [savedPlayers.game, savedPlayers.player],
          set: { name: sql`excluded.name`, version: sql`excluded.version` },
        }),
    ),
    ...inChunks(renamed).map((chunk) =>
      db
        .delete(savedValues)
        .where(
          sql`game = ${game} and (player, field) in (select old.value ->> 0, old.value ->> 1 from ${jsonRows(chunk)} as old)`,
        ),
    ),
    ...inChunks(written).map((chunk) =>
      db
        .insert(savedValues)
        .select(
          sql`select ${game}, value ->> 0, value ->> 1, value ->> 2, value ->> 3 from ${jsonRows(chunk)} where true`,
        )
        .onConflictDoUpdate({
          target: [savedValues.game, savedValues.player, savedValues.field],
          set: { value: sql`excluded.value`, score: sql`excluded.score` },
        }),
    ),
    db
      .insert(saveCursors)
      .values({ session, tick })
      .onConflictDoUpdate({ target: saveCursors.session, set: { tick } }),
  ]);
}

/** Applies a session's changes exactly once, however often they are sent. A session's batches must come in order. */
export async function applySaves(env: Env, game: string, batch: SaveBatch): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await tryToApply(env, game, batch);
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

/** Deletes all that is saved of a player. */
export async function forgetPlayer(env: Env, game: string, player: string): Promise<void> {
  const db = database(env);
  await db.batch([
    db.delete(savedValues).where(and(eq(savedValues.game, game), eq(savedValues.player, player))),
    db.delete(savedPlayers).where(and(eq(savedPlayers.game, game), eq(savedPlayers.player, player))),
  ]);
}

/** The best players by one field, which may be stored under any of these names. Of a player's, the first counts, as in a room. */
export async function rankPlayers(
  env: Env,
  game: string,
  { names, order, limit }: { names: string[]; order: "asc" | "desc"; limit: number },
): Promise<Ranking<unknown>[]> {
  const underEachName = names.map((name, index) => {
    const isFirst = sql`not exists (select 1 from saved_values as newer where newer.game = saved_values.game
      and newer.player = saved_values.player and newer.field in ${anyOf(names.slice(0, index))})`;
    return and(eq(savedValues.field, name), index > 0 ? isFirst : undefined);
  });
  const rows = await database(env)
    .select({ player: savedValues.player, name: savedPlayers.name, value: savedValues.value })
    .from(savedValues)
    .innerJoin(
      savedPlayers,
      and(eq(savedPlayers.game, savedValues.game), eq(savedPlayers.player, savedValues.player)),
    )
    .where(
      and(
        eq(savedValues.game, game),
        inArray(savedValues.field, names),
        or(...underEachName),
        isNotNull(savedValues.score),
      ),
    )
    .orderBy({ asc, desc }[order](savedValues.score))
    .limit(limit);
  return rows.map((row) => ({ ...row, value: parseExact(row.value) }));
}
