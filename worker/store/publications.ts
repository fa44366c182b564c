import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Database, Statement } from "./database.ts";
import { publications } from "./schema.ts";

/** The number of a build's latest publication as a game, or null if it never was one. */
export function publicationOf(game: string | SQL, build: string | SQL): SQL<number | null> {
  return sql`(select number from publications where publications.game = ${game} and publications.build = ${build})`;
}

/** The hash of a game's current build, or null. */
export function currentBuildOf(game: string | SQL): SQL<string | null> {
  return sql`(select games.build from games where slug = ${game})`;
}

/** The statements that give a build the next number, if it is now the game's current one. */
export function notePublication(db: Database, game: string, build: string): Statement[] {
  const isCurrent = sql`${currentBuildOf(game)} = ${build}`;
  return [
    db.delete(publications).where(and(eq(publications.game, game), eq(publications.build, build), isCurrent)),
    db
      .insert(publications)
      .select(sql`select null, ${game}, hash from builds where hash = ${build} and ${isCurrent}`),
  ];
}
