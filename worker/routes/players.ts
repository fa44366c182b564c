import { Hono } from "hono";
import type { Description } from "../../room/abi/description.ts";
import { renameFields } from "../../room/engine/migration.ts";
import { readStoredValues } from "../../room/engine/stored-values.ts";
import { TickreelError } from "../../room/errors.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import { leaderboardQuerySchema, playerRequestSchema } from "../../room/protocol/players.ts";
import { allow, callerOf, refusal, secretOf } from "../auth/access.ts";
import { accountIdentity, newGuest } from "../auth/players.ts";
import { limitRate } from "../auth/visitors.ts";
import type { Env } from "../env.ts";
import { currentBuild } from "../store/games.ts";
import { forgetPlayer, rankPlayers, readSaved } from "../store/saved-data.ts";
import { readName, readOptionalJson, readQuery } from "./request.ts";

/** The names, today's and earlier ones, of a saved number that everyone may see. */
function rankedNames({ name: game, saved = {} }: Description, by: string): string[] {
  const ranked = Object.entries(saved).filter(
    ([, { type, visible = "all" }]) => visible === "all" && ["number", "int", "bigint"].includes(type),
  );
  const [, field] = ranked.find(([name]) => name === by) ?? [];
  if (field) return [by, field.was ?? []].flat();
  const known = ranked.map(([name]) => name).join(", ") || "none";
  const message = `${game} has no saved number "${by}" that is visible to all; it has ${known}`;
  throw new TickreelError("invalid-request", message);
}

export const playersRoutes = new Hono<{ Bindings: Env }>()
  .post("/games/:game/players", async (c) => {
    const game = readName(c, "game");
    const { id } = await readOptionalJson(c, playerRequestSchema);
    if (id !== undefined && callerOf(c).role !== "owner") throw refusal(c, "a token for an account");
    await currentBuild(c.env, game);
    return c.json(id === undefined ? newGuest(game) : accountIdentity(secretOf(c), game, id));
  })
  .get("/games/:game/players/:player", async (c) => {
    if (callerOf(c).role !== "owner") throw refusal(c, "reading a player's saved data");
    const [game, player] = [readName(c, "game"), readName(c, "player")];
    const { saved: fields = {} } = (await currentBuild(c.env, game)).description;
    const { values } = await readSaved(c.env, game, { players: [player], sessions: [] });
    const stored = renameFields(values.get(player) ?? {}, fields);
    const asRoomsRead = readStoredValues(fields, stored, "saved", () => {});
    const undeclared = Object.entries(stored).filter(([name]) => !Object.hasOwn(fields, name));
    return c.json({ saved: toPlainJson({ ...asRoomsRead, ...Object.fromEntries(undeclared) }) });
  })
  .delete("/games/:game/players/:player", allow("change"), async (c) => {
    const [game, player] = [readName(c, "game"), readName(c, "player")];
    await currentBuild(c.env, game);
    await forgetPlayer(c.env, game, player);
    return c.json({ player, deleted: true });
  })
  .get("/games/:game/leaderboard", async (c) => {
    const game = readName(c, "game");
    const { by, ...page } = readQuery(c, leaderboardQuerySchema);
    await limitRate(c, "leaderboards");
    const names = rankedNames((await currentBuild(c.env, game)).description, by);
    return c.json({ players: toPlainJson(await rankPlayers(c.env, game, { names, ...page })) });
  });
